#include "project/glob.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "project/path.h"

namespace assetc::tool {
namespace {

// A program is the folded pattern with its operators as bytes that UTF-8 never holds.
constexpr char kAnyCharacter = '\xfc';
constexpr char kAnyName = '\xfd';
constexpr char kAnything = '\xfe';
constexpr char kAnyFolders = '\xff';
constexpr std::string_view kOperators = "\xfc\xfd\xfe\xff";
constexpr size_t kMaxChoices = 1024;

// The places of the first braces that hold a comma and no other braces. Any others are plain text.
std::pair<size_t, size_t> FirstChoice(std::string_view text) {
  for (size_t begin = text.find('{'); begin != std::string_view::npos; begin = text.find('{', begin + 1)) {
    const size_t end = text.find_first_of("{}", begin + 1);
    if (end == std::string_view::npos) break;
    if (text[end] == '}' && text.substr(begin, end - begin).find(',') != std::string_view::npos)
      return {begin, end};
  }
  return {0, std::string_view::npos};
}

std::vector<std::string> ExpandBraces(const std::string& pattern) {
  std::vector<std::string> done;
  std::vector<std::string> open = {pattern};
  while (!open.empty()) {
    if (open.size() + done.size() > kMaxChoices) {
      throw Error("the braces of '" + pattern + "' give more than the limit of 1,024 patterns");
    }
    const std::string text = std::move(open.back());
    open.pop_back();
    const auto [begin, end] = FirstChoice(text);
    if (end == std::string::npos) {
      done.push_back(text);
      continue;
    }
    for (size_t at = begin; at < end;) {
      const size_t next = text.find_first_of(",}", at + 1);
      open.push_back(text.substr(0, begin) + text.substr(at + 1, next - at - 1) + text.substr(end + 1));
      at = next;
    }
  }
  return done;
}

std::string CompileGlob(std::string_view pattern) {
  std::string program;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern.substr(i, 3) == "**/" && (i == 0 || pattern[i - 1] == '/')) {
      program += kAnyFolders;
      i += 2;
    } else if (pattern.substr(i, 2) == "**") {
      program += kAnything;
      ++i;
    } else if (pattern[i] == '*') {
      program += kAnyName;
    } else {
      program += pattern[i] == '?' ? kAnyCharacter : FoldCase(pattern[i]);
    }
  }
  return program;
}

// Only the latest `*` and the latest `**` are ever retried, so the time is polynomial.
bool RunGlob(std::string_view program, std::string_view path) {
  constexpr size_t kNever = std::string_view::npos;
  struct Retry {
    size_t step = kNever;
    size_t at = 0;
  };
  Retry name;
  Retry deep;
  size_t step = 0;
  size_t at = 0;
  while (step < program.size() || at < path.size()) {
    const char op = step < program.size() ? program[step] : '\0';
    if (op == kAnyName) {
      name = {++step, at};
    } else if (op == kAnything || op == kAnyFolders) {
      deep = {++step, at};
      name = {};
    } else if (at < path.size() && op == kAnyCharacter && path[at] != '/') {
      ++step;
      do {
        ++at;
      } while (at < path.size() && (path[at] & 0xc0) == 0x80);
    } else if (at < path.size() && step < program.size() && op == FoldCase(path[at])) {
      ++step;
      ++at;
    } else if (name.step != kNever && name.at < path.size() && path[name.at] != '/') {
      step = name.step;
      at = ++name.at;
    } else {
      if (deep.step == kNever) return false;
      if (program[deep.step - 1] == kAnyFolders) deep.at = path.find('/', deep.at);
      if (deep.at >= path.size()) return false;
      step = deep.step;
      at = ++deep.at;
      name = {};
    }
  }
  return true;
}

}  // namespace

Glob::Glob(std::vector<std::string> programs)
    : programs_(std::move(programs)),
      prefix_(programs_[0].substr(0, programs_[0].find_first_of(kOperators))) {
  for (const std::string& program : programs_) {
    prefix_.erase(std::ranges::mismatch(prefix_, program).in1, prefix_.end());
  }
}

Glob Glob::Anchored(std::string_view pattern) {
  std::vector<std::string> programs = ExpandBraces(CleanPath(pattern));
  for (std::string& program : programs) program = CompileGlob(program);
  return Glob(std::move(programs));
}

Glob Glob::Loose(std::string_view pattern) {
  const size_t slash = pattern.find_first_of("/\\");
  const bool folder = pattern.ends_with('/') || pattern.ends_with('\\');
  const bool anywhere = slash == std::string_view::npos || slash + 1 == pattern.size();
  return Anchored(std::string(anywhere ? "**/" : "").append(pattern).append(folder ? "**" : ""));
}

Glob Glob::Wildcard(std::string_view pattern) {
  std::string program = FoldCase(CleanPath(pattern));
  std::ranges::replace_if(
      program, [](char c) { return c == '*' || c == '%'; }, kAnything);
  return Glob({std::move(program)});
}

std::vector<std::vector<std::string_view>> Glob::LiteralRuns() const {
  std::vector<std::vector<std::string_view>> choices;
  for (std::string_view rest : programs_) {
    std::vector<std::string_view>& runs = choices.emplace_back();
    while (!rest.empty()) {
      runs.push_back(rest.substr(0, rest.find_first_of(kOperators)));
      rest.remove_prefix(std::min(runs.back().size() + 1, rest.size()));
    }
  }
  return choices;
}

bool Glob::Matches(std::string_view path) const {
  return std::ranges::any_of(programs_, [&](std::string_view program) {
    // Most patterns end in an extension, which rules out most paths.
    for (size_t i = 1; i <= program.size() && static_cast<unsigned char>(program[program.size() - i]) < 0xfc;
         ++i) {
      if (i > path.size() || program[program.size() - i] != FoldCase(path[path.size() - i])) return false;
    }
    return RunGlob(program, path);
  });
}

}  // namespace assetc::tool
