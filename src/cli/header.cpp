// assetc header: writes C++ that names the assets of a build, or that holds the build.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <memory>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/generated_file.h"
#include "cli/header_text.h"
#include "project/not_sources.h"

namespace assetc::tool {
namespace {

struct HeaderOptions {
  std::string build;
  std::string output;
  std::string name_space = "assets";
  bool embed = false;
};

bool IsNamespaceName(std::string_view text) {
  while (true) {
    const std::string_view word = text.substr(0, text.find("::"));
    const auto fits = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
    if (word.empty() || (word[0] >= '0' && word[0] <= '9') || !std::ranges::all_of(word, fits)) return false;
    if (word.size() == text.size()) return true;
    text.remove_prefix(word.size() + 2);
  }
}

int RunHeader(const HeaderOptions& options) {
  if (!IsNamespaceName(options.name_space)) {
    throw UsageError(fmt::format("'{}' cannot name a C++ namespace", options.name_space));
  }
  const BuildReader build(options.build);
  const auto write = [&](const ByteSink& sink) {
    (options.embed ? WriteEmbeddedBuild : WriteIdHeader)(build, options.name_space, sink);
  };
  if (options.output.empty()) {
    write(PrintResult);
  } else {
    WriteGeneratedFile(options.output, "header", kGeneratedCppMark, write);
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
