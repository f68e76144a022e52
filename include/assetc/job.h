// The plain data that a builder declares: jobs, their products, and what each of them needs.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace assetc::sdk {

// A place in a text file, counted from 1. Line 0 means the file as a whole.
struct Position {
  uint32_t line = 0;
  uint32_t column = 0;
};

// A product dependency: something that must ship for a product to work on the device. References are
// resolved after the builder ran, so adding or removing their targets never runs it again.
struct Reference {
  enum class By : uint8_t {
    kPath,      // A source path, or PATH#KEY. It starts at the source root, or here with ./ or ../.
    kGuid,      // A GUID as text.
    kFile,      // A product's file: its path plus the extension that its builder added.
    kWildcard,  // Every source whose path matches a glob.
    kFileName,  // A name without a folder: the one beside this source, else each in the project.
    kName,      // An asset's name or second name, of the type in `scope` if that is set.
    kSymbol,    // Each product that declares this Symbol in `scope`.
  };
  // What it means when nothing is found.
  enum class Need : uint8_t {
    kDeclared,    // An error.
    kDiscovered,  // A warning.
    kListed,      // An error if this product is a root or is listed by one, else a warning.
    kGuessed,     // A warning only if another guess with the same `scope` found an asset.
    kOptional,    // Nothing.
  };

  By by = By::kPath;
  std::string target{};
  Need need = Need::kDeclared;
  Position position{};
  std::string scope{};
  uint64_t flags = 0;         // Stored with the dependency for the game to read.
  std::string second_path{};  // Gives the target one more path to load it by.
  bool fallback = false;      // Tried only if the reference before it found nothing.
};

// A name that a source declares for other sources to use, such as a material in a script. Symbols match
// in any ASCII letter case and do not reach the device.
struct Symbol {
  std::string scope;  // Shown in messages, so a noun: "material".
  std::string name;
};

// One asset of the build.
struct Product {
  std::string key{};                 // Empty for the source's own asset. Else this is the sub-asset PATH#KEY.
  std::string type{};                // Empty: by the source's extension.
  std::string extension{};           // Added to the path on extraction where media was converted: ".ktx2".
  std::vector<std::string> names{};  // Second names that the runtime finds it by.
  std::vector<Symbol> symbols{};
  std::vector<Reference> references{};
  bool declares_pack = false;  // It and all that it needs form a pack group named after the source.

  // A light builder gives the content at once, in one of these two ways. ProcessJob is called only for a
  // job that has a product with neither.
  std::optional<std::string> bytes{};
  bool copy_source = false;
};

// Another job of the same platform that a job depends on.
struct JobDependency {
  enum class Kind : uint8_t {
    kFingerprint,  // Run again when its source, source dependencies, parameters or `fingerprint` change.
    kOrder,        // Wait for it, run whenever it ran, and be able to read its products.
    kProducts,     // As kOrder, but run again only if its products came out different.
  };

  Kind kind = Kind::kOrder;
  std::string source{};  // A source path, as in Reference::By::kPath.
  std::string job{};     // That job's key.
  Position position{};
};

struct Job {
  std::string key{};  // Tells the jobs of one source apart.
  std::map<std::string, std::string> parameters{};
  std::vector<Product> products{};
  std::vector<JobDependency> dependencies{};
  std::string fingerprint{};  // Anything more that should count as a change to this job.
  // Estimates. They order the work, balance shards and decide what is worth sharing. 0 means not known.
  uint64_t microseconds = 0;
  uint64_t memory_bytes = 0;
};

// A file whose change runs a source's jobs again, as does a change to that file's own source dependencies.
struct SourceDependency {
  enum class By : uint8_t {
    kPath,
    kGuid,
    kWildcard,  // `*` and `%` each match any run of characters, slashes too.
  };

  By by = By::kPath;
  std::string target{};
  Position position{};
};

// An existing tool for a job to run.
struct Program {
  // The first is the program: a name on the PATH, or a path from the project folder. No shell sees them.
  std::vector<std::string> arguments{};
  std::vector<std::string> environment{};  // The names of the variables to pass on.
  uint32_t timeout_seconds = 600;
  // Records each file that it, or a process that it starts, opens, looks for or lists. Without this, the
  // builder must name them all with UseFile and UseFiles.
  bool trace = true;
};

struct ProgramResult {
  std::string failure{};      // Empty on success. Else words to follow its name: "exited with code 1".
  std::string output_file{};  // Holds its standard output until the job ends.
  std::string errors{};       // Its standard error, abridged to 64 KiB, with the checkout's path taken out.
};

}  // namespace assetc::sdk
