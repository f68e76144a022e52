#include "project/command_config.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace assetc::tool {
namespace {

// Braces also belong to awk, jq and Python, so only a near miss of a placeholder that is absent is a fault.
void CheckPlaceholders(TomlTable& table, const std::vector<Placed>& run) {
  const std::vector<std::string_view> known = {"input",   "output",   "output_dir",
                                               "depfile", "platform", "preset"};
  for (const Placed& argument : run) {
    const std::string& text = argument.text;
    for (size_t open = 0; (open = text.find('{', open)) != std::string::npos;) {
      const size_t close = text.find_first_of("{}", ++open);
      if (close == std::string::npos || text[close] != '}') continue;
      const std::string word = text.substr(open, close - open);
      NearestWord nearest(word);
      for (const std::string_view name : known) nearest.Consider(name);
      const std::string_view meant = nearest.Best();
      if (meant.empty() || std::ranges::count(known, word) > 0) continue;
      const std::string placeholder = fmt::format("{{{}}}", meant);
      const auto uses = [&](const Placed& other) {
        return other.text.find(placeholder) != std::string::npos;
      };
      if (std::ranges::any_of(run, uses)) continue;
      table.Fault(argument.position,
                  fmt::format("there is no placeholder {{{}}}; did you mean {}?", word, placeholder));
    }
  }
}

void ReadRun(TomlTable& table, std::vector<std::string>& arguments) {
  const std::optional<std::vector<Placed>> run = table.Strings("run");
  if (!run) return;
  if (run->empty() || run->front().text.empty() ||
      (run->size() == 1 && run->front().text.find(' ') != std::string::npos)) {
    table.Fault(
        table.PositionOf("run"),
        R"(no shell splits 'run', so list the program and each argument, as in ["luac", "-o", "{output}", "{input}"])");
  }
  CheckPlaceholders(table, *run);
  for (const Placed& argument : *run) arguments.push_back(argument.text);
}

}  // namespace

CommandConfig ReadCommand(TomlTable& table) {
  const auto words = [&](std::string_view key, std::string_view fault, const auto& sound) {
    std::vector<std::string> texts;
    for (const Placed& word : table.Strings(key).value_or(std::vector<Placed>())) {
      texts.emplace_back(Trim(word.text));
      if (texts.back().empty() || !sound(texts.back())) table.Fault(word.position, std::string(fault));
    }
    return texts;
  };
  CommandConfig command;
  table.Require("run");
  command.name = table.String("name");
  if (!command.name) table.Require("match");
  command.position = table.PositionOf(command.name ? "name" : "match");
  command.match = table.Globs("match");
  ReadRun(table, command.program.arguments);
  command.inputs = words("inputs", "an input is a path or a glob that starts at the project folder",
                         [](const std::string& text) { return text[0] != '/'; });
  command.program.environment =
      words("env", "'env' lists only the names of variables to pass on",
            [](const std::string& text) { return text.find('=') == std::string::npos; });
  if (std::ranges::count(command.program.environment, "ASSETC_REMOTE_TOKEN") > 0)
    table.Fault(table.PositionOf("env"), "the shared cache's token is never passed to a command");
  command.program.timeout_seconds = table.Seconds("timeout").value_or(command.program.timeout_seconds);
  command.program.trace = table.Bool("trace").value_or(true);
  const auto lists_reads = [](const std::string& text) {
    return text.find("{depfile}") != std::string::npos;
  };
  if (!command.program.trace && !table.Strings("inputs") &&
      std::ranges::none_of(command.program.arguments, lists_reads)) {
    table.Fault(
        table.PositionOf("trace"),
        "with trace = false, list the files that the tool reads beside its source in 'inputs', a script "
        "too; write inputs = [] if there are none");
  }
  command.memory_bytes = table.Bytes("memory").value_or(0);
  command.type = table.String("type").value_or(Placed()).text;
  command.extension = table.String("extension").value_or(Placed()).text;
  if (!command.extension.empty() && command.extension[0] != '.') command.extension.insert(0, ".");
  table.RejectOtherKeys();

  KeyHasher hasher;
  for (const auto* list : {&command.program.arguments, &command.program.environment, &command.inputs}) {
    hasher.Add(list->size());
    for (const std::string& text : *list) hasher.Add(text);
  }
  hasher.Add(uint64_t{command.program.trace});
  command.hash = hasher.Add(command.type).Add(command.extension).Add(command.memory_bytes).Finish();
  return command;
}

}  // namespace assetc::tool
