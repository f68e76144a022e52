// assetc header: writes C++ that names the assets of a build, or that holds the build.
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cctype>
#include <memory>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/header_text.h"

namespace assetc::tool {
namespace {

struct HeaderOptions {
  std::string build;
  std::string output;
  std::string name_space = "assets";
  bool embed = false;
};

using CppWriter = std::function<void(const ByteSink&)>;

bool IsNamespaceName(std::string_view text) {
  while (true) {
    const std::string_view word = text.substr(0, text.find("::"));
    const auto fits = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
    if (word.empty() || (word[0] >= '0' && word[0] <= '9') || !std::ranges::all_of(word, fits)) return false;
    if (word.size() == text.size()) return true;
    text.remove_prefix(word.size() + 2);
  }
}

// Throws if what lies at `path` is not ours to replace.
bool AlreadyHolds(const std::string& path, const CppWriter& write) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return false;
  if (!S_ISREG(status.st_mode)) throw Error(fmt::format("'{}' is not a file; leave out -o to print", path));
  if (status.st_size == 0) return false;
  const Mapping old(File::OpenToRead(path), Mapping::Access::kRead);
  std::string_view rest = old.Bytes();
  // Without its line end, which a checkout may have turned into CRLF.
  if (!rest.starts_with(kGeneratedCppMark.substr(0, kGeneratedCppMark.size() - 1))) {
    throw Error(fmt::format("'{}' was not written by 'assetc header'; remove it or give another -o", path));
  }
  bool same = true;
  write([&](std::string_view piece) {
    same = same && rest.starts_with(piece);
    if (same) rest.remove_prefix(piece.size());
  });
  return same && rest.empty();
}

int RunHeader(const HeaderOptions& options) {
  if (!IsNamespaceName(options.name_space)) {
    throw UsageError(fmt::format("'{}' cannot name a C++ namespace", options.name_space));
  }
  const BuildReader build(options.build);
  const CppWriter write = [&](const ByteSink& sink) {
    (options.embed ? WriteEmbeddedBuild : WriteIdHeader)(build, options.name_space, sink);
  };
  if (options.output.empty()) {
    write(PrintResult);
  } else if (!AlreadyHolds(options.output, write)) {  // An untouched file spares the game a recompile.
    const std::string path = RealPath(options.output);
    MakeFolders(path.substr(0, path.rfind('/') + 1));
    AtomicFile file(path);
    write([&](std::string_view piece) { file.Write(piece); });
    file.Commit();
  }
  return 0;
}

}  // namespace

Command HeaderCommand() {
  const auto options = std::make_shared<HeaderOptions>();
  return {"header",
          "Write C++ ids for a build's assets, or embed the build",
          {"assetc header build/generic -o assets.h", "assetc header build/mcu --embed -o assets.cpp"},
          {{"BUILD", &options->build, "The folder that holds asset_table.bin", "", true},
           {"-o,--output", &options->output, "Write this file, if it would change (default: print)", "FILE"},
           {"--embed", &options->embed, "Write a source file that holds the whole build"},
           {"--namespace", &options->name_space, "The C++ namespace (default: assets)", "NAME"}},
          [options] { return RunHeader(*options); }};
}

}  // namespace assetc::tool
