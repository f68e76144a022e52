#include "build/world.h"

#include <fmt/core.h>

#include "base/text.h"

namespace assetc::tool {

Hash World::HashOfFile(std::string_view path) const {
  const uint32_t source = inputs.sources.Find(path);
  return source != kNone ? inputs.reader.HashOf(source) : inputs.outside.Ask(Question::kFile, path).answer;
}

std::string_view World::AboutPlatform(std::string_view subject) const {
  if (subject == "name") return platform.name;
  if (subject == "preset") return platform.preset;
  const std::string_view word = subject.substr(subject.find(' ') + 1);
  return (subject.starts_with("is ") ? EqualFolded(platform.name, word) : platform.HasTag(word)) ? "yes" : "";
}

std::string_view World::PathOfGuid(std::string_view guid) const {
  Guid parsed;
  const uint32_t source = ParseGuid(guid, &parsed) ? inputs.sources.Find(parsed) : kNone;
  return source != kNone ? inputs.sources[source].path : "";
}

Hash World::Answer(uint32_t source, Question question, std::string_view subject) const {
  const Sources& sources = inputs.sources;
  switch (question) {
    case Question::kFile:
      return HashOfFile(subject);
    case Question::kGlob: {
      KeyHasher hasher;
      for (const uint32_t match : sources.Matching(Glob::Anchored(subject))) hasher.Add(sources[match].path);
      return hasher.Finish();
    }
    case Question::kGuidOf:
      return std::bit_cast<Hash>(sources.GuidOf(subject));
    case Question::kPathOf:
      return HashBytes(PathOfGuid(subject));
    case Question::kSettings:
      return settings.SectionHash(sources[source], subject);
    case Question::kPlatform:
      return HashBytes(AboutPlatform(subject));
    case Question::kSourceFile:
      return HashBytes(sources.Shown(sources[source]));
    case Question::kProjectFile:
    case Question::kProjectFolder:
    case Question::kProjectGlob:
    case Question::kProgram:
    case Question::kUnseen:
    case Question::kEnvironment:
      return inputs.outside.Ask(question, subject).answer;
  }
  return {};
}

std::string DescribeChange(const Observation& before, const Hash& answer) {
  const std::string_view subject = before.subject.View();
  switch (before.question) {
    case Question::kFile:
    case Question::kProjectFile:
      return fmt::format("'{}' {}", subject,
                         before.answer == Hash() ? "was added"
                         : answer == Hash()      ? "was removed"
                                                 : "changed");
    case Question::kGlob:
      return fmt::format("other files match '{}'", subject);
    case Question::kGuidOf:
      return fmt::format("the GUID of '{}' changed", subject);
    case Question::kPathOf:
      return fmt::format("another file has the GUID {}", subject);
    case Question::kSettings:
      return fmt::format("its '{}' settings changed", subject);
    case Question::kSourceFile:
      return "it moved to another source folder";
    case Question::kProjectFolder:
      return fmt::format("other files are in the folder '{}'", subject);
    case Question::kUnseen:
      return fmt::format("its tool {}", subject);
    case Question::kProjectGlob:
      return fmt::format("the files that match '{}' changed", subject);
    case Question::kProgram:
      return fmt::format("the program '{}' changed", subject);
    case Question::kEnvironment:
      return fmt::format("the environment variable {} changed", subject);
    case Question::kPlatform:
      break;
  }
  return "the platform's preset or tags changed";
}

}  // namespace assetc::tool
