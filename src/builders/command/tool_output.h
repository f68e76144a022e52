// Reads what tools write beside their product: depfiles and messages.
#pragma once

#include <assetc/builder.h>

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace assetc::builders {

// The words of all rules together.
struct MakeRules {
  std::set<std::string> targets;
  std::vector<std::string> prerequisites;
};

// Reads the subset of Make that compilers write. Nothing if a line is no rule.
std::optional<MakeRules> ParseDepfile(std::string_view text);

// Each line that names a file and a line becomes a message there. The rest becomes one message, which is an
// error if the tool failed.
void ReportToolOutput(const sdk::ProgramResult& result, std::string_view tool, std::string_view input,
                      sdk::Context& context);

}  // namespace assetc::builders
