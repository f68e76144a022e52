// Parses the command line, runs one command, and turns its outcome into an exit code.
#include <CLI/CLI.hpp>

#include <charconv>
#include <new>

#include "base/error.h"
#include "base/memory_hints.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/joined.h"

namespace assetc::tool {
namespace {

constexpr int kExitFault = 1;
constexpr int kExitUsage = 2;
constexpr int kExitInterrupt = 130;

// CLI11 by itself would read 010 as eight.
std::string NormalizeNumber(std::string& text) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::result_out_of_range) return "'" + text + "' is too large";
  if (error != std::errc() || end != text.data() + text.size()) return "'" + text + "' is not a whole number";
  text = std::to_string(number);
  return "";
}

std::string CheckChoice(const std::string& text, const std::vector<std::string>& choices) {
  if (std::ranges::count(choices, text) > 0) return "";
  return "'" + text + "' is not one of " + Joined(choices, ", ") +
         DidYouMean(text, {choices.begin(), choices.end()});
}

void Declare(CLI::App& parser, const Option& option) {
  const auto add = [&]<typename T>(T* target) {
    if constexpr (std::is_same_v<T, bool>) {
      return parser.add_flag(option.names, *target, option.help);
    } else {
      // Without this, a repeatable option would swallow the positional argument after it.
      return parser.add_option(option.names, *target, option.help)->allow_extra_args(false);
    }
  };
  CLI::Option& declared = *std::visit(add, option.target)->required(option.required);
  // A blank keeps CLI11's own notation for types out of the help.
  const bool shows_value = option.Flags().empty() ? !option.choices.empty() : option.TakesValue();
  declared.option_text(shows_value ? option.Value() : " ");
  if (std::holds_alternative<unsigned*>(option.target))
    declared.transform(CLI::Validator(NormalizeNumber, ""));
  if (!option.choices.empty()) {
    declared.check([&option](const std::string& text) { return CheckChoice(text, option.choices); });
  }
}

void Declare(CLI::App& app, const Command& command) {
  CLI::App& parser = *app.add_subcommand(command.name, command.summary)->group("Commands");
  for (const Option& option : command.options) Declare(parser, option);
  parser.footer((command.examples.size() == 1 ? "Example:\n  " : "Examples:\n  ") +
                Joined(command.examples, "\n  "));
}

// A misspelt option comes first, since it may be what made another one seem absent.
std::string ExplainWrongCall(const CLI::ParseError& error, const CLI::App& parser, const Command& command) {
  for (const std::string& word : parser.get_parent()->remaining(true)) {
    if (word == "--") continue;
    if (!word.starts_with('-')) return "'" + word + "' is one argument too many";
    std::vector<std::string> flags = {"--help"};
    for (const Option& option : command.options) std::ranges::copy(option.Flags(), std::back_inserter(flags));
    const std::string flag = word.substr(0, word.find('='));
    if (std::ranges::count(flags, flag) > 0) return flag + " must come before '--'";
    return "there is no option '" + flag + "'" +
           (flag.size() > 3 ? DidYouMean(flag, {flags.begin(), flags.end()}) : "");
  }
  if (dynamic_cast<const CLI::ArgumentMismatch*>(&error) == nullptr) return error.what();
  for (const Option& option : command.options) {
    if (option.Flags().empty()) continue;
    const std::string flag = option.Flags().back();
    if (!std::string_view(error.what()).starts_with(flag + ":")) continue;
    const bool repeated = !option.Repeats() && parser.count(flag) > 1;
    return flag + (repeated ? " can be given only once" : " needs a value: " + option.Value());
  }
  return error.what();
}

// A wrong call repeats its arguments, and a misplaced URL may have a password or a signed query.
std::string WithoutSecrets(std::string text) {
  for (size_t at = 0; (at = text.find("://", at)) != std::string::npos;) {
    at += 3;
    std::string url = text.substr(at, text.find_first_of(" \n", at) - at);
    if (url.ends_with('\'')) url.pop_back();
    const std::string_view place = std::string_view(url).substr(url.rfind('@') + 1);
    text.replace(at, url.size(), place.substr(0, place.find('?')));
  }
  return text;
}

int Fail(std::string_view message, int code) {
  PrintMessage("assetc: error: " + PrintableLines(message, "\n") + "\n");
  return code;
}

// Null if the first word is one of the options that need no command.
const Command* CommandNamed(std::string_view word, const std::vector<Command>& commands) {
  std::vector<std::string_view> names = {"--help", "--version"};
  if (word == "-h" || std::ranges::count(names, word) > 0) return nullptr;
  for (const Command& command : commands) {
    if (command.name == word) return &command;
    names.push_back(command.name);
  }
  const std::string offer = DidYouMean(word, names);
  throw UsageError("there is no command '" + std::string(word) + "'" +
                   (offer.empty() && word.starts_with('-') ? "; options come after the command" : offer) +
                   "\nRun 'assetc --help' for the commands.");
}

int Dispatch(std::vector<std::string> words) {
  const std::vector<Command> commands = AllCommands();
  CLI::App app("Compiles a folder of game sources into packs that a device loads.", "assetc");
  app.set_version_flag("--version", "assetc " ASSETC_VERSION, "Print the version and exit");
  app.require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.footer("Example:\n  assetc build my-game\n\nRun 'assetc COMMAND --help' for a command's options.");
  for (const Command& command : commands) Declare(app, command);
  if (words.empty()) {
    PrintMessage(app.help());
    return kExitUsage;
  }
  if (words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  const Command* const command = CommandNamed(words.front(), commands);
  try {
    std::ranges::reverse(words);  // CLI11 takes them from the back.
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    if (command == nullptr) throw UsageError(error.what());
    throw UsageError(ExplainWrongCall(error, *app.get_subcommand(command->name), *command) + "\nUsage: " +
                     command->Synopsis() + "\nRun 'assetc " + command->name + " --help' for the options.");
  }
  return command != nullptr ? command->run() : kExitUsage;
}

}  // namespace
}  // namespace assetc::tool

int main(int argc, char** argv) {
  using namespace assetc::tool;
  KeepFreedMemory();
  try {
    const int code = Dispatch({argv + 1, argv + argc});
    FlushResults();
    return code;
  } catch (const Interrupted&) {
    PrintMessage("assetc: interrupted\n");
    return kExitInterrupt;
  } catch (const UsageError& error) {
    return Fail(WithoutSecrets(error.what()), kExitUsage);
  } catch (const std::bad_alloc&) {
    return Fail("out of memory", kExitFault);
  } catch (const std::exception& error) {
    return Fail(error.what(), kExitFault);
  }
}
