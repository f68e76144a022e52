// Every command, each defined in the file of its name, in the order that --help lists them.
#pragma once

#include <vector>

#include "cli/command.h"

namespace assetc::tool {

Command InitCommand();
Command BuildCommand();
Command DepsCommand();
Command CacheCommand();
Command LsCommand();
Command CatCommand();
Command ExtractCommand();
Command VerifyCommand();
Command DiffCommand();
Command PatchCommand();
Command ReportCommand();
Command HeaderCommand();
Command CompletionsCommand();
Command ManualCommand();

inline std::vector<Command> AllCommands() {
  std::vector<Command> commands;
  commands.push_back(InitCommand());
  commands.push_back(BuildCommand());
  commands.push_back(DepsCommand());
  commands.push_back(LsCommand());
  commands.push_back(CatCommand());
  commands.push_back(ExtractCommand());
  commands.push_back(VerifyCommand());
  commands.push_back(DiffCommand());
  commands.push_back(PatchCommand());
  commands.push_back(ReportCommand());
  commands.push_back(CacheCommand());
  commands.push_back(HeaderCommand());
  commands.push_back(CompletionsCommand());
  commands.push_back(ManualCommand());
  return commands;
}

}  // namespace assetc::tool
