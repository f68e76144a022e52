// A project that loads tests/plugin/probe.cpp, and ways to ask which jobs a build ran.
#pragma once

#include <chrono>
#include <sstream>
#include <thread>

#include "base/file.h"
#include "support/sources.h"

namespace assetc::test {

class ExplainedTree : public SourceTree {
 public:
  using SourceTree::SourceTree;

  // Builds, and gives the jobs that ran with their reasons.
  std::map<std::string, std::string> Reasons(Args arguments = {}, const Args& environment = {}) const {
    arguments.insert(arguments.begin(), {"build", "--json", "--explain"});
    const Outcome outcome = Assetc(arguments, environment);
    INFO(outcome.out << outcome.err);
    REQUIRE(outcome.code == 0);
    const sdk::Value report = outcome.Json();
    std::map<std::string, std::string> reasons;
    for (const sdk::Value& platform : report["platforms"].Items()) {
      for (const sdk::Value& line : platform["explain"].Items())
        reasons[line["job"].Text()] = line["reason"].Text();
    }
    return reasons;
  }

  Lines Ran(const Args& arguments = {}, const Args& environment = {}) const {
    Lines jobs;
    for (const auto& reason : Reasons(arguments, environment)) jobs.push_back(reason.first);
    return jobs;
  }

  std::string Product(const std::string& asset, const std::string& platform = "generic") const {
    const Outcome outcome = Assetc({"cat", "build/" + platform, asset});
    return outcome.out + outcome.err;
  }

  // Old enough files let a build leave a receipt, so that the next one takes the short way.
  void Settle(const Args& environment = {}) const {
    std::this_thread::sleep_for(std::chrono::milliseconds(40));
    Ran({}, environment);
  }
};

class ProbeProject : public ExplainedTree {
 public:
  explicit ProbeProject(std::initializer_list<std::pair<const std::string, std::string>> files,
                        const std::string& config = "")
      : ExplainedTree(std::map<std::string, std::string>(files)) {
    Configure(config);
  }

  void Configure(const std::string& config) const {
    Write("assetc.toml", "plugins = ['" ASSETC_PROBE "']\n" + config);
  }

  // What the plugin has logged since the last call, of the lines that start with `prefix`, without it.
  Lines Events(const std::string& prefix = "") const {
    Lines events;
    std::istringstream log(Exists("probe.log") ? Read("probe.log") : "");
    for (std::string line; std::getline(log, line);) {
      if (line.starts_with(prefix)) events.push_back(line.substr(prefix.size()));
    }
    Remove("probe.log");
    return events;
  }

  // Builds, and gives the calls of ProcessJob as the plugin saw them, sorted.
  Lines Processed(const Args& arguments = {}) const {
    Events();
    Ran(arguments);
    Lines jobs = Events("start ");
    std::sort(jobs.begin(), jobs.end());
    return jobs;
  }

  bool Logs(const std::string& event) const {
    return Eventually(
        [&] { return Exists("probe.log") && Read("probe.log").find(event) != std::string::npos; });
  }
};

}  // namespace assetc::test
