#include "build/context.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "project/not_sources.h"

namespace assetc::tool {

template <typename Interface>
std::string_view RecordingContext<Interface>::Source() {
  if (!loaded_) loaded_ = Guarded([&] { return world_.inputs.reader.Load(source_); });
  return loaded_.Bytes();
}

template <typename Interface>
std::string_view RecordingContext<Interface>::SourceHead() {
  if (loaded_ || SourceSize() <= kHeadBytes) return Source().substr(0, kHeadBytes);
  if (head_.empty()) head_ = Guarded([&] { return world_.inputs.reader.Head(source_); });
  return std::string_view(head_).substr(0, kHeadBytes);
}

template <typename Interface>
Hash RecordingContext<Interface>::Observe(Question question, std::string subject) {
  const Hash answer = Guarded([&] { return world_.Answer(source_, question, subject); });
  draft_.observations.push_back({question, std::move(subject), answer});
  return answer;
}

template <typename Interface>
Loaded RecordingContext<Interface>::LoadFile(const std::string& path, const Hash& expected) {
  // Only binary files, such as a model's buffers, may be larger.
  const auto refuse_text = [&](std::string_view head) {
    if (head.substr(0, kHeadBytes).find('\0') != std::string_view::npos) return;
    throw Unreadable(fmt::format("it reads '{}', which is larger than the limit of 1 GiB for text", path));
  };
  if (const uint32_t source = world_.inputs.sources.Find(path); source != kNone) {
    if (world_.inputs.sources[source].stamp.size > sdk::kMaxTextBytes)
      refuse_text(world_.inputs.reader.Head(source));
    return world_.inputs.reader.Load(source);
  }
  const Outside::Fact& fact = world_.inputs.outside.Ask(Question::kFile, path);
  if (fact.forbidden) {
    this->Error({}, fmt::format("it reads '{}', which is outside the project and its source roots", path));
  }
  if (fact.file.empty()) return {};
  const std::optional<File> file = File::TryOpenToRead(fact.file);
  if (file && fact.stamp.size > sdk::kMaxTextBytes) {
    std::string head(kHeadBytes, '\0');
    file->ReadAt(0, head.data(), head.size());
    refuse_text(head);
  }
  Loaded loaded = file ? Loaded(*file, fact.stamp.size) : Loaded();
  if (!loaded || HashBytes(loaded.Bytes()) != expected) throw InputChanged{path};
  return loaded;
}

template <typename Interface>
std::optional<std::string_view> RecordingContext<Interface>::Read(std::string_view path) {
  const std::string clean = Resolve(path);
  auto found = files_.find(clean);
  if (found == files_.end()) {
    const Hash expected = Observe(Question::kFile, clean);
    found = files_.emplace(clean, Guarded([&] { return LoadFile(clean, expected); })).first;
    if (IsLfsPointer(found->second.Bytes())) Report(Severity::kError, {}, std::string(kLfsFault), clean);
    // The builder never sees it, so that no part of it can reach a product, a message or a shared cache.
    if (found->second && (IsKeystoreName(clean) || HoldsPrivateKey(found->second.Bytes()))) {
      found->second = {};
      throw tool::Error(
          fmt::format("it reads '{}', which holds a private key, and secrets must not ship", clean));
    }
  }
  return found->second ? std::optional(found->second.Bytes()) : std::nullopt;
}

template <typename Interface>
std::vector<std::string> RecordingContext<Interface>::Glob(std::string_view pattern) {
  const Sources& sources = world_.inputs.sources;
  const std::string clean = Resolve(pattern);
  std::vector<std::string> paths;
  for (const uint32_t match : sources.Matching(tool::Glob::Anchored(clean)))
    paths.emplace_back(sources[match].path);
  Observe(Question::kGlob, clean);
  return paths;
}

template <typename Interface>
std::string RecordingContext<Interface>::GuidOf(std::string_view path) {
  return GuidText(std::bit_cast<Guid>(Observe(Question::kGuidOf, Resolve(path))));
}

template <typename Interface>
std::optional<std::string> RecordingContext<Interface>::PathOf(std::string_view guid) {
  Observe(Question::kPathOf, std::string(guid));
  const std::string_view path = world_.PathOfGuid(guid);
  return path.empty() ? std::nullopt : std::optional(std::string(path));
}

template <typename Interface>
const Value& RecordingContext<Interface>::Settings(std::string_view section) {
  auto found = settings_.find(section);
  if (found == settings_.end()) {
    Observe(Question::kSettings, std::string(section));
    found =
        settings_.emplace(section, world_.settings.Section(world_.inputs.sources[source_], section)).first;
  }
  return found->second;
}

template <typename Interface>
std::string_view RecordingContext<Interface>::AskPlatform(std::string subject) {
  const std::string_view answer = world_.AboutPlatform(subject);
  Observe(Question::kPlatform, std::move(subject));
  return answer;
}

template <typename Interface>
std::optional<Value> RecordingContext<Interface>::ParseJson(std::string_view text, std::string_view path) {
  Diagnostics faults;
  std::optional<Value> value = tool::ParseJson(text, faults);
  for (Diagnostic& fault : faults) Report(fault.severity, fault.position, std::move(fault.message), path);
  return value;
}

template <typename Interface>
void RecordingContext<Interface>::Report(Severity severity, Position position, std::string message,
                                         std::string_view path) {
  draft_.messages.push_back({severity, path.empty() ? "" : Resolve(path), position, std::move(message)});
}

template <typename Interface>
void RecordingContext<Interface>::Invoke(const std::function<void()>& code) {
  const auto fail = [&](std::string message, bool transient) {
    this->Error({}, std::move(message));
    draft_.transient = draft_.transient || transient;
  };
  std::exception_ptr thrown;
  try {
    code();
  } catch (...) {
    thrown = std::current_exception();
  }
  ThrowIfInterrupted();
  try {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  } catch (const Unreadable& error) {
    return fail(error.what(), true);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", true);
  }
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const std::bad_alloc&) {
    fail("out of memory", true);
  } catch (const std::system_error& error) {
    fail(error.what(), true);
  } catch (const std::exception& error) {
    fail(error.what(), false);
  } catch (...) {
    fail(fmt::format("the builder '{}' threw something that is no std::exception", draft_.builder), false);
  }
}

template <typename Interface>
void RecordingContext<Interface>::Clean(sdk::Reference& reference) {
  using By = sdk::Reference::By;
  if (reference.by != By::kGuid && reference.by != By::kSymbol) reference.target = Resolve(reference.target);
  if (!reference.second_path.empty()) reference.second_path = Resolve(reference.second_path);
  if (reference.by != By::kWildcard || reference.target.find('{') == std::string::npos) return;
  try {
    tool::Glob::Anchored(reference.target);
  } catch (const tool::Error& error) {
    this->Error(reference.position, error.what());
    // The graph still follows the references of a source that failed.
    reference.by = By::kPath;
    reference.need = sdk::Reference::Need::kOptional;
  }
}

template <typename Interface>
Content RecordingContext<Interface>::ContentOfSource() const {
  return {world_.inputs.reader.HashOf(source_), SourceSize(), Content::Place::kSource};
}

template <typename Interface>
const Draft& RecordingContext<Interface>::Finish() {
  const auto key = [](const Draft::Observed& observed) {
    return std::tie(observed.question, observed.subject);
  };
  std::ranges::sort(draft_.observations, {}, key);
  const auto same = [&](const Draft::Observed& a, const Draft::Observed& b) { return key(a) == key(b); };
  draft_.observations.erase(std::unique(draft_.observations.begin(), draft_.observations.end(), same),
                            draft_.observations.end());
  return draft_;
}

template class RecordingContext<sdk::PlanContext>;
template class RecordingContext<sdk::JobContext>;

}  // namespace assetc::tool
