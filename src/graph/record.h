// What one call of a builder gave and what it was told, as a flat record. It holds no absolute path and no
// time, so it is valid on any machine that would answer its observations alike.
#pragma once

#include <assetc/builder.h>

#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/flat.h"
#include "base/hash.h"

namespace assetc::tool {

enum class Question : uint32_t {
  kFile,
  kGlob,
  kGuidOf,
  kPathOf,
  kSettings,
  kPlatform,
  kSourceFile,
  // What a program that a job runs can see.
  kProjectFile,
  kProjectFolder,
  kProjectGlob,
  kProgram,
  kUnseen,  // Why not all that it read is known. No two builds answer it alike.
  kEnvironment,
};
inline constexpr Question kLastQuestion = Question::kEnvironment;

// The tables give each name, type and path 16 bits of length. Far less is ample.
inline constexpr size_t kMaxNameBytes = 4096;

// Something that a builder asked, and a hash of the answer.
struct Observation {
  Hash answer;
  Text subject;
  Question question;
};

struct MessageRecord {
  Text text;
  Text path;  // Empty: the source.
  Position position;
  Severity severity;
};

struct ReferenceRecord {
  Text target;  // A path in it is clean and starts at the source root.
  Text scope;
  Text second_path;
  uint64_t flags;
  Position position;
  sdk::Reference::By by;
  sdk::Reference::Need need;
  bool fallback;
};

struct Content {
  enum class Place : uint64_t { kPending, kStore, kSource };

  Hash hash{};
  uint64_t size = 0;
  Place place = Place::kPending;
};

struct ProductRecord {
  Content content;
  Text key;
  Text type;
  Text extension;
  List<Text> names;
  List<TextPair> symbols;  // Scope and name.
  List<ReferenceRecord> references;
  bool declares_pack;
};

struct JobDependencyRecord {
  Text source;
  Text job;
  Position position;
  sdk::JobDependency::Kind kind;
};

struct JobRecord {
  Text key;
  Text fingerprint;
  List<TextPair> parameters;
  List<ProductRecord> products;
  List<JobDependencyRecord> dependencies;
  uint64_t microseconds;
  uint64_t memory_bytes;

  // Whether ProcessJob has anything to make.
  bool IsHeavy() const;
};

struct SourceDependencyRecord {
  Text target;
  Position position;
  sdk::SourceDependency::By by;
};

// What a record holds, so that a pass over all sources can skip most records without touching them.
enum Trait : uint16_t {
  kHasMessages = 1 << 0,
  kHasSourceDependencies = 1 << 1,
  kHasJobDependencies = 1 << 2,
  kHasHeavyJobs = 1 << 3,
  kHasReferences = 1 << 4,
  kHasSecondPaths = 1 << 5,
  kHasSymbols = 1 << 6,
  kUsesSymbols = 1 << 7,
  kUsesFileNames = 1 << 8,
  kDeclaresPack = 1 << 9,
  kUsesWildcards = 1 << 10,
  kAsksForTags = 1 << 11,
};

// From ProcessJob it has one job, with the declared products in their order, now with content and with only
// the added references.
struct Record {
  uint32_t size;
  bool failed;
  bool ships;
  uint16_t traits;
  Text builder;
  List<Observation> observations;
  List<MessageRecord> messages;
  List<JobRecord> jobs;
  List<SourceDependencyRecord> source_dependencies;

  std::string_view Bytes() const { return {reinterpret_cast<const char*>(this), size}; }
  static const Record& In(std::string_view bytes) { return *reinterpret_cast<const Record*>(bytes.data()); }
};

// A record while the call runs.
struct Draft {
  struct Observed {
    Question question;
    std::string subject;
    Hash answer;
  };

  std::string_view builder;
  bool ships = true;
  bool transient = false;  // Its outcome was the machine's doing, not the inputs', so it is never cached.
  std::vector<Observed> observations;
  Diagnostics messages;  // Each `file` is an asset path.
  std::vector<sdk::Job> jobs;
  std::vector<Content> contents;  // One for each product of each job.
  std::vector<sdk::SourceDependency> source_dependencies;
};

// The record lasts as FlatWriter's bytes do.
const Record& Encode(const Draft& draft);
void EncodeMessages(FlatWriter& writer, List<MessageRecord>& out, const Diagnostics& messages);

}  // namespace assetc::tool
