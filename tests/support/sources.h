// A project whose sources are in assets/, and short ways to ask what its build gave.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "base/json.h"
#include "support/catch.h"
#include "support/sandbox.h"

namespace assetc::test {

class SourceTree : public Sandbox {
 public:
  using Lines = std::vector<std::string>;

  explicit SourceTree(const std::map<std::string, std::string>& files = {}) {
    for (const auto& [path, bytes] : files) Put(path, bytes);
  }

  void Put(const std::string& path, std::string_view bytes) const { Write("assets/" + path, bytes); }

  // Builds, and gives each diagnostic as "PATH:LINE:COLUMN: SEVERITY: MESSAGE", with a line end after it.
  std::string Messages(Args arguments = {}) const {
    arguments.insert(arguments.begin(), {"build", "--json"});
    const Outcome outcome = Assetc(arguments);
    const sdk::Value report = outcome.Json();
    const auto number = [](const sdk::Value& value) {
      return value.IsNull() ? "0" : std::to_string(Int(value));
    };
    std::string text;
    for (const sdk::Value& item : report["diagnostics"].Items()) {
      const std::string& file = item["file"].Text();
      text += file.substr(file.starts_with("assets/") ? 7 : 0) + ":" + number(item["line"]) + ":" +
              number(item["column"]) + ": " + item["severity"].Text() + ": " + item["message"].Text() + "\n";
    }
    CHECK(outcome.code == (text.find(": error: ") == std::string::npos ? 0 : 1));
    return text;
  }

  // A MessagePack product, as compact JSON.
  std::string Data(const std::string& asset, const std::string& platform = "generic") const {
    return tool::ToJson(Assetc({"cat", "build/" + platform, asset, "--json"}).Json());
  }

  // The rows of `assetc ls`, by path.
  std::map<std::string, sdk::Value> Assets(const std::string& platform = "generic") const {
    const sdk::Value rows = Assetc({"ls", "build/" + platform, "--json"}).Json();
    std::map<std::string, sdk::Value> assets;
    for (const sdk::Value& row : rows.Items()) assets[row["path"].Text()] = row;
    return assets;
  }

  Lines Shipped() const {
    Lines paths;
    for (const auto& asset : Assets()) paths.push_back(asset.first);
    return paths;
  }

  // The sorted paths of what an asset refers to.
  Lines Needs(const std::string& path, const std::string& platform = "generic") const {
    const auto assets = Assets(platform);
    const sdk::Value::Array& guids = assets.at(path)["deps"].Items();
    Lines paths;
    for (const auto& [other, row] : assets) {
      if (std::find(guids.begin(), guids.end(), row["guid"]) != guids.end()) paths.push_back(other);
    }
    return paths;
  }
};

}  // namespace assetc::test
