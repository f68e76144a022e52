// Makes seeded edits to a project whose jobs, of tests/plugin/probe.cpp, have every kind of dependency. A job
// peeks at what it declared behind the context's back, so a dependency that is not followed leaves it stale.
#pragma once

#include <map>
#include <optional>
#include <random>
#include <string>

#include "support/sandbox.h"

namespace assetc::test {

// The project is the folder "game" of the sandbox.
class RandomDependencies {
 public:
  RandomDependencies(const Sandbox& box, unsigned seed) : box_(box), random_(seed) {
    Save("assets/named.txt", "n");
    Save("assets/named.txt.assetinfo", std::string(R"({"guid": ")") + kGuid + "\"}");
    Save("assets/via.job", "source parts/p0.txt");
    Save("assets/parts/keep.txt", "k");
    Save("assets/tool.in", "i");
    Save("lib/keep", "k");
    Save("listed.txt", "l");
    Save("tool.sh", "cat $1 lib/* listed.txt 2>/dev/null; echo 'x: listed.txt' >$2");
    Save("assetc.toml", Config());
    for (size_t number = 0; number < kJobs; ++number) Save("assets/" + JobName(number), Job(number, false));
  }

  // Says what it did.
  std::string Edit() {
    const size_t number = Below(kJobs);
    const std::string texts[] = {"assets/" + Part(), "assets/" + Part(), "assets/named.txt",
                                 "assets/tool.in",   "lib/" + Digit(2),  "listed.txt"};
    const size_t choice = Below(10);
    const std::string path = choice < 6   ? texts[choice]
                             : choice < 9 ? "assets/" + JobName(number)
                                          : "assetc.toml";
    undo_ = {path, box_.Exists("game/" + path) ? std::optional(box_.Read("game/" + path)) : std::nullopt};
    const std::string text = choice < 6 ? Digit(4) : choice < 9 ? Job(number, Below(6) == 0) : Config();
    const bool removes = choice < 9 && Below(6) == 0;
    Save(path, removes ? std::nullopt : std::optional(text));
    return path + (removes ? " is removed" : " = " + text);
  }

  void Undo() { Save(undo_.first, undo_.second); }

 private:
  static constexpr size_t kJobs = 8;
  static constexpr const char* kGuid = "00000000-0000-0000-0000-000000000001";

  size_t Below(size_t limit) { return random_() % limit; }
  std::string Digit(size_t limit) { return std::to_string(Below(limit)); }
  std::string Part() { return "parts/p" + Digit(3) + ".txt"; }
  static std::string JobName(size_t number) { return "j" + std::to_string(number) + ".job"; }

  std::string Config() {
    return std::string("plugins = ['" ASSETC_PROBE "']\n") +
           (Below(2) == 0 ? "roots = ['j5.job', 'j6.job', 'j7.job']\n" : "") +
           "[platforms.pocket]\ntags = ['t" + Digit(2) +
           "']\n[[rules]]\nmatch = '*.job'\nprobe = { mode = '" + Digit(2) + "' }\n" +
           "[[commands]]\nmatch = '*.in'\nrun = ['sh', 'tool.sh', '{input}', '{depfile}']\ninputs = "
           "['lib']\n";
  }

  // Only a `risky` job can fail or close a loop.
  std::string Job(size_t number, bool risky) {
    std::string text = "text " + Digit(3) + "\n";
    for (int count = 0; count < 3; ++count) {
      const std::string part = Part();
      const std::string other = risky        ? JobName(Below(kJobs))
                                : number > 0 ? JobName(Below(number))
                                             : "tool.in";
      const std::string lines[] = {
          "source " + part + "\npeek game/assets/" + part,
          "source via.job\npeek game/assets/parts/p0.txt",
          std::string("source-guid ") + kGuid + "\nref-guid " + kGuid + "\npeek game/assets/named.txt",
          "source-wildcard parts/%\npeek game/assets/parts",
          "fingerprint " + other + "\npeek game/assets/" + other,
          "order " + other + "\ntake " + other,
          "products " + other + "\ntake " + other,
          "products tool.in\ntake tool.in",
          "read " + part,
          "ref " + other + " " + Digit(4) + "\nref-file via.job\nref-wildcard parts/*",
          "late-ref " + other,
          "has-tag t0\nsetting mode",
          "job s" + std::to_string(count) + "\nparameter " + Digit(2),
          risky ? "throw broken" : "warn odd"};
      const std::string& line = lines[Below(std::size(lines))];
      // Only a source's own product takes late references.
      if (!line.starts_with("late-ref") || text.find("\njob ") == std::string::npos) text += line + "\n";
    }
    return text;
  }

  void Save(const std::string& path, const std::optional<std::string>& text) {
    text ? box_.Write("game/" + path, *text) : box_.Remove("game/" + path);
  }

  const Sandbox& box_;
  std::mt19937 random_;
  std::pair<std::string, std::optional<std::string>> undo_;
};

}  // namespace assetc::test
