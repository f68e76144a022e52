// The builder behind one [[commands]] entry: it runs an existing tool on each source.
#pragma once

#include <assetc/builder.h>

#include <memory>
#include <string>
#include <vector>

namespace assetc::builders {

struct Command {
  sdk::BuilderInfo info;  // Its version must change with all of the below that shapes a product.
  sdk::Program program;   // With placeholders.
  std::vector<std::string> inputs;
  std::string type;
  std::string extension;
  uint64_t memory_bytes = 0;
  std::string config;  // Where the entry stands, as a path for Report.
  sdk::Position position;
};

std::unique_ptr<sdk::Builder> MakeCommandBuilder(Command command);

}  // namespace assetc::builders
