// A Multiverse asset definition: how it is read, and what that client expects of it.
#pragma once

#include <assetc/builder.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace assetc::builders {

struct DefinitionFile {
  std::string target;
  std::string type;
  std::string new_name;
  sdk::Position position;  // Of the target.
};

// A known Type or FileType is in its usual spelling.
struct Definition {
  std::string name;
  std::string description;
  std::string category;
  std::string type;
  std::string status;
  std::string breakage;
  std::vector<DefinitionFile> files;
  std::vector<std::pair<std::string, std::string>> properties;
  std::string properties_text;
};

// Reads the source and reports its faults. Nothing if it is no definition at all.
std::optional<Definition> ReadDefinition(sdk::Context& context);

// Warns of a missing primary file, of a file of the wrong kind, and of one that the client would not find.
void CheckDefinition(sdk::Context& context, const Definition& definition);

}  // namespace assetc::builders
