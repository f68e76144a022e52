// Collects a scanner's findings, each once, and knows how a name of each kind is looked up.
#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "builders/scan/scanners.h"

namespace assetc::builders {

class Findings {
 public:
  using By = sdk::Reference::By;
  using Need = sdk::Reference::Need;

  // False if the file had this reference already.
  bool Add(By by, std::string_view target, sdk::Position position, Need need = Need::kDiscovered,
           std::string_view scope = {});
  // A further place to look for the reference that was just added.
  void OrElse(By by, std::string_view target, std::string_view scope = {});

  // A file as OGRE and Multiverse find one: by its name, in any folder.
  bool AddResource(std::string_view name, sdk::Position position, Need need = Need::kDiscovered);
  // A name that an OGRE script declares. Those that come with OGRE need not be in the project.
  void AddOgreName(std::string_view scope, std::string_view name, sdk::Position position);

  void Declare(std::string_view scope, std::string_view name);
  void Warn(sdk::Position position, std::string message);

  // Leaves out references to what the file itself declares.
  Scan Finish();

 private:
  Scan scan_;
  std::unordered_set<std::string> added_;
  std::unordered_set<std::string> declared_;
};

}  // namespace assetc::builders
