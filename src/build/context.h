// The recording context: the part that CreateJobs and ProcessJob share.
#pragma once

#include <deque>
#include <exception>
#include <map>
#include <string>

#include "build/calls.h"

namespace assetc::tool {

template <typename Interface>
class RecordingContext : public Interface {
 public:
  RecordingContext(const World& world, uint32_t source, Loaded loaded)
      : world_(world), source_(source), loaded_(std::move(loaded)) {}

  std::string_view SourcePath() const override { return world_.inputs.sources[source_].path; }
  uint64_t SourceSize() const override { return world_.inputs.sources[source_].stamp.size; }
  std::string_view Source() override;
  std::string_view SourceHead() override;
  std::optional<std::string_view> Read(std::string_view path) override;
  std::vector<std::string> Glob(std::string_view pattern) override;
  std::string Resolve(std::string_view path) const override { return ResolvePath(path, SourcePath()); }
  std::string GuidOf(std::string_view path) override;
  std::optional<std::string> PathOf(std::string_view guid) override;
  const Value& Settings(std::string_view section) override;
  std::string_view Platform() override { return AskPlatform("name"); }
  std::string_view Preset() override { return AskPlatform("preset"); }
  bool HasPlatform(std::string_view name) override {
    return !AskPlatform(std::string("is ").append(name)).empty();
  }
  bool HasPlatformWithTag(std::string_view tag) override {
    return !AskPlatform(std::string("has ").append(tag)).empty();
  }
  std::optional<Value> ParseJson(std::string_view text, std::string_view path) override;
  void Report(Severity severity, Position position, std::string message, std::string_view path) override;
  bool Cancelled() const override { return InterruptRequested(); }

 protected:
  // Runs a builder's code. What it throws fails only this call, unless the cause lies in the build or the
  // machine.
  void Invoke(const std::function<void()>& code);

  // Runs the build's own code on a builder's behalf. A failure is kept, in case the builder swallows it.
  template <typename Code>
  auto Guarded(Code code) {
    try {
      return code();
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  }

  Hash Observe(Question question, std::string subject);
  // Puts the paths of a reference in their one spelling, and refuses a pattern that is past the limit.
  void Clean(sdk::Reference& reference);
  Content ContentOfSource() const;
  bool Failed() const { return CountOf(draft_.messages, Severity::kError) > 0; }
  const Draft& Finish();

  const World& world_;
  const uint32_t source_;
  Loaded loaded_;
  Draft draft_;

 private:
  std::string_view AskPlatform(std::string subject);
  Loaded LoadFile(const std::string& path, const Hash& expected);

  std::string head_;
  std::map<std::string, Loaded, std::less<>> files_;
  std::map<std::string, Value, std::less<>> settings_;
  std::exception_ptr failure_;
};

extern template class RecordingContext<sdk::PlanContext>;
extern template class RecordingContext<sdk::JobContext>;

}  // namespace assetc::tool
