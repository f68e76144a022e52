// One kind of dependency as a plain graph, so that each query is written once for all three kinds.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "graph/faults.h"
#include "graph/source_graph.h"

namespace assetc::tool {

// What is known of one platform.
struct Knowledge {
  const Graph& graph;
  const Closure& closure;
  const SourceGraph& source_graph;
  const Adjacency& job_dependencies;
  std::span<const BrokenReference> broken;                // Of all nodes, in their order.
  std::function<const Record*(uint32_t job)> outcome_of;  // Null unless ProcessJob's result is cached.
  std::function<std::optional<uint64_t>(std::string_view path)> size_of_other_file;
};

// Its vertices are the catalog's nodes, sources or jobs, and then whatever else their dependencies name. It
// has no edge twice, and none from a vertex to itself.
class View {
 public:
  enum class Kind : uint8_t { kProduct, kSource, kJob };
  enum class State : uint8_t {
    kShips,
    kLeftOut,  // No root needs it.
    kInput,    // It may not ship, or is no source.
    kMissing,
    kPattern,  // It leads to its matches.
  };
  struct Vertex {
    std::string_view name;
    std::string_view type{};
    const Guid* guid = nullptr;
    uint64_t size = 0;
    State state = State::kMissing;
    bool estimated = false;  // Its job has not run, so the size is that of the source.
    bool failed = false;
  };
  struct Link {
    uint32_t from;
    uint32_t to;
    const Position* position;  // Most are never read, and each read misses the CPU's cache.

    // In the file of `from`.
    Position Where() const { return position != nullptr ? *position : Position(); }
  };

  View(const Knowledge& knowledge, Kind kind);

  Kind GetKind() const { return kind_; }
  const Knowledge& GetKnowledge() const { return knowledge_; }
  const Catalog& GetCatalog() const { return catalog_; }
  const Adjacency& Edges() const { return edges_; }
  const Position* PositionOf(uint32_t edge) const { return positions_[edge]; }
  // The links to what is missing. Among products there is one for each of Knowledge::broken.
  const std::vector<Link>& Gaps() const { return gaps_; }

  Vertex operator[](uint32_t vertex) const;
  // Starts to fetch what these vertices hold, or only their names. In no order, each would be several waits
  // for memory.
  void Prefetch(std::span<const uint32_t> vertices, bool names_only = false) const;
  std::string_view NameOf(uint32_t vertex) const;
  bool Ships(uint32_t vertex) const;
  // kNone for a vertex that is no part of a source.
  uint32_t SourceOf(uint32_t vertex) const;
  // From the project folder.
  std::string FileOf(uint32_t vertex) const;
  // The vertices that a person means by a path, name, GUID, glob, folder or bare file name.
  std::vector<uint32_t> Find(const std::string& text) const;

 private:
  void AddProducts();
  void AddSources();
  void AddJobs();
  void AddReads(const Record& record);
  uint32_t FileVertex(std::string_view path);
  uint32_t PatternVertex(std::string_view pattern, Glob (*compile)(std::string_view));
  uint32_t OtherVertex(const Vertex& vertex, std::span<const uint32_t> matches = {});
  void Connect(uint32_t to, const Position* position = nullptr);
  std::pair<uint32_t, uint32_t> NodesOf(uint32_t vertex) const;

  const Knowledge& knowledge_;
  const Catalog& catalog_;
  const Kind kind_;
  const uint32_t own_;  // How many vertices are the catalog's.
  Adjacency edges_;
  std::vector<const Position*> positions_;
  std::vector<Link> gaps_;
  std::vector<uint32_t> last_from_;  // By vertex.
  std::vector<std::pair<Vertex, std::span<const uint32_t>>> others_;
  std::unordered_multimap<uint64_t, uint32_t> others_by_name_;
  std::vector<std::string_view> job_names_;
  Arena names_;
};

}  // namespace assetc::tool
