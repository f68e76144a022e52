// The builder SDK: all that a builder, built in or not, may see. It is header-only.
//
// A builder learns about the world only through its context, which records each answer. A result is reused
// while all the answers are the same, so a builder that reads anything behind the context's back goes stale.
#pragma once

#include <assetc/job.h>
#include <assetc/value.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace assetc::sdk {

// This many readable bytes follow the end of each file that a context returns, for SIMD parsers.
inline constexpr size_t kReadPadding = 64;
inline constexpr uint64_t kMaxTextBytes = uint64_t{1} << 30;
inline constexpr unsigned kMaxNesting = 512;

enum class Severity : uint8_t { kNote, kWarning, kError };

// What both calls of a builder can ask. Views that it returns live until the call ends. It is for the calling
// thread only, except for Cancelled.
//
// A path starts at the source root, or at the source's folder with ./ or ../, and matches with either slash
// and in any ASCII letter case.
class Context {
 public:
  virtual ~Context() = default;

  virtual std::string_view SourcePath() const = 0;
  virtual uint64_t SourceSize() const = 0;
  // The whole source, and its first 64 KiB. Only Source loads a large file.
  virtual std::string_view Source() = 0;
  virtual std::string_view SourceHead() = 0;

  // Any file of the source roots, an ignored one too, else of the project folder. Nothing if it is absent.
  virtual std::optional<std::string_view> Read(std::string_view path) = 0;
  // The paths of the sources that match, sorted. `*` and `?` stop at a slash, and `**` does not.
  virtual std::vector<std::string> Glob(std::string_view pattern) = 0;
  // `path` from the source root, with forward slashes and no . or inner .. parts. Reads nothing.
  virtual std::string Resolve(std::string_view path) const = 0;
  // The GUID of the asset at `path` or PATH#KEY. A Reference is what checks that it exists.
  virtual std::string GuidOf(std::string_view path) = 0;
  // The path of the source with this GUID.
  virtual std::optional<std::string> PathOf(std::string_view guid) = 0;

  // One section of the source's settings, such as "texture": the rules, then the sidecar, merged.
  virtual const Value& Settings(std::string_view section) = 0;

  // A builder is called once for each platform. A call that asks none of these serves all platforms, and
  // one that does serves all that answer alike.
  virtual std::string_view Platform() = 0;
  virtual std::string_view Preset() = 0;  // generic, desktop, mobile or mcu
  virtual bool HasPlatform(std::string_view name) = 0;
  virtual bool HasPlatformWithTag(std::string_view tag) = 0;  // A platform's preset counts as a tag.

  // Strict UTF-8 JSON, with or without a BOM. On a fault it reports the cause and position in `path` (empty:
  // the source) and returns nothing. Of duplicate keys the last wins, with a warning.
  virtual std::optional<Value> ParseJson(std::string_view text, std::string_view path) = 0;

  // Messages are cached with the result and shown on every build. An error fails the call, as an exception
  // does. `path` names the file at fault if that is not the source.
  virtual void Report(Severity severity, Position position, std::string message, std::string_view path) = 0;
  void Error(Position position, std::string message) {
    Report(Severity::kError, position, std::move(message), {});
  }
  void Warning(Position position, std::string message) {
    Report(Severity::kWarning, position, std::move(message), {});
  }
  void Note(std::string message) { Report(Severity::kNote, {}, std::move(message), {}); }

  // Long work should poll this and return early. What a cancelled call made is dropped.
  virtual bool Cancelled() const = 0;
};

class PlanContext : public Context {
 public:
  virtual void AddJob(Job job) = 0;
  virtual void AddSourceDependency(SourceDependency dependency) = 0;
  // Leaves the source to the next builder that claims it, and in the end to the one that copies. Messages
  // stay; jobs and dependencies are dropped.
  virtual void Decline() = 0;

  // Declares the common case: one job with one product.
  void AddProduct(Product product) {
    Job job;
    job.products.push_back(std::move(product));
    AddJob(std::move(job));
  }
};

class JobContext : public Context {
 public:
  virtual std::string_view JobKey() const = 0;
  // Empty if CreateJobs set no such parameter.
  virtual std::string_view Parameter(std::string_view name) const = 0;

  // Fills `out` with the source from `offset` on, and returns how many bytes there were. Unlike Source, it
  // reads a large file in bounded memory.
  virtual size_t ReadSource(uint64_t offset, std::span<char> out) = 0;

  // Appends to the declared product with this key. Calling it many times streams in bounded memory.
  virtual void Write(std::string_view product, std::string_view bytes) = 0;
  // Makes the product the source as it is, without the extension that was declared.
  virtual void CopySource(std::string_view product) = 0;
  // A reference that CreateJobs could not see. The build follows it too.
  virtual void AddReference(std::string_view product, Reference reference) = 0;

  // A product of a job that this one waits for, by its asset path (PATH or PATH#KEY).
  virtual std::optional<std::string_view> ReadProduct(std::string_view path) = 0;

  // An empty folder of this job's own, made on the first call and removed after the job.
  virtual std::string TempFolder() = 0;
  // Calls body(0) to body(count - 1) on the shared pool, and returns when all have. Builders start no
  // threads.
  virtual void ParallelFor(size_t count, const std::function<void(size_t)>& body) = 0;

  // The rest is for wrapping a tool, which reads files by itself. These paths are the tool's: they start at
  // the project folder.

  // Runs it in the project folder, and records its binary, the variables that it gets and the files that it
  // reads. A job that fails after this call is not cached, since the cause may lie in the machine.
  virtual ProgramResult Run(const Program& program) = 0;
  virtual std::string SourceFile() = 0;
  // For a tool that is not traced: records that it reads this file, or would if it existed. It may follow
  // Run, as with a depfile. Returns whether it exists.
  virtual bool UseFile(std::string_view file) = 0;
  // The same for each file that matches a glob, now or later. Returns how many do.
  virtual size_t UseFiles(std::string_view pattern) = 0;
  // As TempFolder, but with the same path in every checkout, for tools that put it in what they write.
  virtual std::string OutputFolder() = 0;
};

struct BuilderInfo {
  std::string name;
  // Change it with the output. Include the versions of the libraries that shape the output.
  std::string version;
  // Globs of the sources that it claims. One with no slash matches the file name in any folder.
  std::vector<std::string> patterns;
  // The sections of settings that it reads, besides the one of its own name. A rule may set no others.
  std::vector<std::string> settings{};
};

// One object serves every source, from many threads at once.
class Builder {
 public:
  virtual ~Builder() = default;

  virtual BuilderInfo Info() const = 0;
  // Cheap. Declares the jobs, their products and dependencies, and the references that a quick read shows.
  virtual void CreateJobs(PlanContext& context) const = 0;
  // Makes each product that CreateJobs left without content.
  virtual void ProcessJob(JobContext& /*context*/) const {}
  // Called once, after the last job has returned.
  virtual void Shutdown() {}
};

using Builders = std::vector<std::unique_ptr<Builder>>;

}  // namespace assetc::sdk
