#include "builders/command/command_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <span>
#include <stdexcept>

#include "builders/command/tool_output.h"

namespace assetc::builders {
namespace {

// False if there is no such file.
bool StreamToolFile(const std::string& path, const std::function<void(std::string_view)>& sink) {
  if (!std::filesystem::is_regular_file(path)) return false;
  std::ifstream file(path, std::ios::binary);
  std::string piece(size_t{64} << 10, '\0');
  do {
    file.read(piece.data(), static_cast<std::streamsize>(piece.size()));
    sink({piece.data(), static_cast<size_t>(file.gcount())});
  } while (file);
  if (!file.eof()) throw std::runtime_error("cannot read what the tool wrote");
  return true;
}

class Invocation {
 public:
  Invocation(const Command& command, sdk::JobContext& context)
      : command_(command), context_(context), input_(context.SourceFile()), folder_(context.OutputFolder()) {}

  void Run() {
    for (const std::string& pattern : command_.inputs) {
      if (context_.UseFiles(pattern) > 0) continue;
      context_.Warning(
          {}, fmt::format("its command's input '{}' matches no file; inputs start at the project folder",
                          pattern));
    }
    sdk::Program program = command_.program;
    for (std::string& argument : program.arguments) argument = Expand(argument);
    if (Has("{output}") || Has("{output_dir}")) std::filesystem::create_directory(folder_ + "/out");
    const sdk::ProgramResult result = context_.Run(program);
    if (result.output_file.empty()) {
      // No source is at fault, and at the entry a thousand jobs say it once.
      return context_.Report(sdk::Severity::kError, command_.position,
                             fmt::format("'{}' {}", program.arguments[0], result.failure), command_.config);
    }
    ReportToolOutput(result, program.arguments[0], input_, context_);
    if (!result.failure.empty()) return;
    if (Has("{depfile}")) UseDepfile();
    const auto write = [&](std::string_view piece) { context_.Write("", piece); };
    const std::string product = ProductFile(result);
    context_.UseFile(product);  // It may be a link to a file that the tool never opened.
    if (!StreamToolFile(product, write)) Fail("did not write {output}");
  }

 private:
  bool Has(std::string_view placeholder) const {
    return std::ranges::any_of(command_.program.arguments, [&](const std::string& argument) {
      return argument.find(placeholder) != std::string::npos;
    });
  }

  [[noreturn]] void Fail(std::string_view what) const {
    throw std::runtime_error(fmt::format("'{}' {}", command_.program.arguments[0], what));
  }

  // Tools choose a format by the extension.
  std::string Output() const {
    return folder_ + "/out/" + std::filesystem::path(context_.SourcePath()).filename().string() +
           command_.extension;
  }
  std::string Depfile() const { return folder_ + "/depfile"; }

  std::optional<std::string> ValueOf(std::string_view placeholder) const {
    // No tool may take a file for an option, or for a list of arguments.
    if (placeholder == "{input}") return (input_.find_first_of("-+@") == 0 ? "./" : "") + input_;
    if (placeholder == "{output}") return Output();
    if (placeholder == "{output_dir}") return folder_ + "/out";
    if (placeholder == "{depfile}") return Depfile();
    if (placeholder == "{platform}") return std::string(context_.Platform());
    if (placeholder == "{preset}") return std::string(context_.Preset());
    return std::nullopt;
  }

  // In one pass, so that braces in a file's name stay as they are.
  std::string Expand(std::string_view argument) const {
    std::string expanded;
    while (!argument.empty()) {
      const std::string_view word = argument.substr(0, argument[0] == '{' ? argument.find('}') + 1 : 0);
      const std::optional<std::string> value = ValueOf(word);
      expanded += value ? std::string_view(*value) : argument.substr(0, 1);
      argument.remove_prefix(value ? word.size() : 1);
    }
    return expanded;
  }

  // False if there is no such file.
  bool Use(std::string_view file) const {
    return file == input_ || file.find(folder_) != std::string_view::npos || context_.UseFile(file);
  }

  // Some tools, glslc among them, do not escape the blanks in a name. Returns how many words name a file.
  size_t UseFirstFile(std::span<const std::string> words) const {
    constexpr size_t kMaxWordsInName = 16;
    std::string file;
    for (size_t count = 0; count < std::min(words.size(), kMaxWordsInName);) {
      file += words[count++];
      if (Use(file)) return count;
      file += ' ';
    }
    return 0;
  }

  void UseDepfile() const {
    std::string text;
    if (!StreamToolFile(Depfile(), [&](std::string_view piece) { text += piece; }))
      Fail("did not write {depfile}");
    const std::optional<MakeRules> rules = ParseDepfile(text);
    if (!rules) Fail("wrote a {depfile} that is not of the form 'target: file file'");
    for (std::span<const std::string> words = rules->prerequisites; !words.empty();) {
      // As in Make, only a file that has a rule may be absent. Any other stands for one that would go
      // unwatched.
      const size_t count = UseFirstFile(words.first(rules->targets.contains(words[0]) ? 1 : words.size()));
      if (count == 0 && !rules->targets.contains(words[0])) {
        Fail(fmt::format("lists '{}' in its {{depfile}}, which is no file; paths start at the project folder",
                         words[0]));
      }
      words = words.subspan(std::max<size_t>(count, 1));
    }
  }

  std::string ProductFile(const sdk::ProgramResult& result) const {
    if (Has("{output}")) return Output();
    if (!Has("{output_dir}")) return result.output_file;
    std::vector<std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_ + "/out")) {
      if (entry.is_regular_file()) files.push_back(entry.path());
    }
    if (files.size() != 1)
      Fail(fmt::format("must write one file in {{output_dir}}, and wrote {}", files.size()));
    return files[0];
  }

  const Command& command_;
  sdk::JobContext& context_;
  const std::string input_;
  const std::string folder_;
};

class CommandBuilder : public sdk::Builder {
 public:
  explicit CommandBuilder(Command command) : command_(std::move(command)) {}

  sdk::BuilderInfo Info() const override { return command_.info; }

  void CreateJobs(sdk::PlanContext& context) const override {
    context.AddJob({.products = {{.type = command_.type, .extension = command_.extension}},
                    .memory_bytes = command_.memory_bytes});
  }

  void ProcessJob(sdk::JobContext& context) const override { Invocation(command_, context).Run(); }

 private:
  Command command_;
};

}  // namespace

std::unique_ptr<sdk::Builder> MakeCommandBuilder(Command command) {
  return std::make_unique<CommandBuilder>(std::move(command));
}

}  // namespace assetc::builders
