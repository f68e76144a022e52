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
  std::string names;  // "-p,--platform"; "BUILD" for a positional argument; "PROJECT,--project" for both.
  std::variant<bool*, unsigned*, std::string*, std::vector<std::string>*> target;
  std::string help;
  std::string value_name{};  // "DIR"
  bool required = false;
  std::vector<std::string> choices{};

  std::vector<std::string> Flags() const;  // "-p" and "--platform"
  std::string Operand() const;             // "BUILD". Empty unless it can be given by position.
  std::string Value() const;               // As help shows it: "DIR" or "stats|gc".
  bool Repeats() const { return std::holds_alternative<std::vector<std::string>*>(target); }
  bool TakesValue() const { return !std::holds_alternative<bool*>(target); }
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Option> options;
  std::function<int()> run;  // Returns the exit code. It owns what the options point to.

  std::string Synopsis() const;  // "assetc patch OLD NEW -o DIR"
};

// Throws a UsageError unless the text is a size such as 8MiB.
uint64_t SizeArgument(std::string_view option, std::string_view text);

// Results go to stdout and all else to stderr. A failed write of a result is an error.
void PrintResult(std::string_view text);
void FlushResults();
void PrintMessage(std::string_view text);
// Makes each line Printable, and puts `line_break` between them.
std::string PrintableLines(std::string_view text, std::string_view line_break);
// One word in bash, zsh and fish alike, in quotes if it needs them.
std::string ShellWord(std::string_view text);

}  // namespace assetc::tool
