// Parses the command line, runs one command, and turns its outcome into an exit code.
#include <CLI/CLI.hpp>

#include <new>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"

namespace assetc::tool {
namespace {

constexpr int kExitFault = 1;
constexpr int kExitUsage = 2;
constexpr int kExitInterrupt = 130;

void Declare(CLI::App& app, const Option& option) {
  const auto add = [&]<typename T>(T* target) {
    if constexpr (std::is_same_v<T, bool>) {
      return app.add_flag(option.names, *target, option.help);
    } else {
      // Without this, a repeatable option would swallow the positional argument after it.
      return app.add_option(option.names, *target, option.help)
          ->allow_extra_args(false)
          ->type_name(option.value_name);
    }
  };
  CLI::Option* declared = std::visit(add, option.target)->required(option.required);
  if (!option.choices.empty()) declared->check(CLI::IsMember(option.choices));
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
  std::string text = "assetc: error: ";
  for (size_t end = 0; (end = message.find('\n')) != std::string_view::npos; message.remove_prefix(end + 1)) {
    text += Printable(message.substr(0, end)) + "\n";
  }
  PrintMessage(text + Printable(message) + "\n");
  return code;
}

int Dispatch(int argc, char** argv) {
  const std::vector<Command> commands = AllCommands();
  CLI::App app("Compiles a folder of game sources into packs that a device loads.", "assetc");
  app.set_version_flag("--version", "assetc " ASSETC_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Example:\n  assetc build my-game\n\nRun 'assetc COMMAND --help' for a command's options.");
  std::vector<std::string_view> names;
  for (const Command& command : commands) {
    CLI::App& parser = *app.add_subcommand(command.name, command.summary);
    for (const Option& option : command.options) Declare(parser, option);
    std::string footer = command.examples.size() == 1 ? "Example:" : "Examples:";
    for (const std::string& example : command.examples) footer += "\n  " + example;
    parser.footer(footer);
    names.push_back(command.name);
  }
  if (argc > 1 && argv[1][0] != '-' && std::ranges::find(names, argv[1]) == names.end()) {
    throw UsageError("there is no command '" + std::string(argv[1]) + "'" + DidYouMean(argv[1], names));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "\nRun with --help to see the options.");
  }
  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) return command.run();
  }
  PrintMessage(app.help());
  return kExitUsage;
}

}  // namespace
}  // namespace assetc::tool

int main(int argc, char** argv) {
  using namespace assetc::tool;
  try {
    const int code = Dispatch(argc, argv);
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
