// Finds files as a program that runs in the project folder would, whether or not they are sources.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "project/project.h"

namespace assetc::tool {

// The paths from the project folder that an anchored glob matches, sorted. A folder stands for all that is in
// it. No wildcard matches litter, output or the cache.
std::vector<std::string> MatchProjectFiles(const Project& project, std::string_view pattern);

// A name with a slash as it is, and any other as the PATH has it. Empty if it is not there.
std::string FindProgram(const std::string& name);

// The absolute path for one that is absolute or starts at the project folder.
std::string InProject(const Project& project, std::string_view path);

// Takes the checkout's place out of each absolute path in the text that leads into the project or its
// sources.
std::string WithoutCheckout(const Project& project, std::string text);

}  // namespace assetc::tool
