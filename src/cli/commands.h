// Every command, each defined in the file of its name, in the order that --help lists them.
#pragma once

#include <vector>

#include "cli/command.h"

namespace assetc::tool {

inline std::vector<Command> AllCommands() {
  std::vector<Command> commands;
  return commands;
}

}  // namespace assetc::tool
