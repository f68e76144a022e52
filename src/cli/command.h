// A command as plain data: its options and what it runs. Only main.cpp knows the parser.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace assetc::tool {

struct Option {
  std::string names;  // "-p,--platform", or "BUILD" for a positional argument.
  std::variant<bool*, unsigned*, std::string*, std::vector<std::string>*> target;
  std::string help;
  std::string value_name{};  // "DIR"
  bool required = false;
  std::vector<std::string> choices{};

  std::vector<std::string> Flags() const;  // "-p" and "--platform". None for a positional argument.
  bool TakesValue() const { return !std::holds_alternative<bool*>(target); }
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Option> options;
  std::function<int()> run;  // Returns the exit code. It owns what the options point to.
};

// Throws a UsageError unless the text is a size such as 8MiB.
uint64_t SizeArgument(std::string_view option, std::string_view text);

// Results go to stdout and all else to stderr. A failed write of a result is an error.
void PrintResult(std::string_view text);
void FlushResults();
void PrintMessage(std::string_view text);

}  // namespace assetc::tool
