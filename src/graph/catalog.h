// Every product that the sources declare, and what a reference to one finds.
#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "graph/record.h"
#include "project/sources.h"

namespace assetc::tool {

struct Node {
  const ProductRecord* declared = nullptr;
  const ProductRecord* made = nullptr;  // Once its ProcessJob has run.
  std::string_view path;
  Guid guid;
  uint32_t source = 0;
  uint32_t job = 0;     // Counted over all sources.
  bool primary = true;  // The source's own asset, not a sub-asset.
  bool ships = true;    // False for an input to other assets only.

  const ProductRecord& Latest() const { return made != nullptr ? *made : *declared; }
  // A sub-asset's name is its path.
  std::string_view Name() const { return primary ? WithoutExtension(path) : path; }
};

class Catalog {
 public:
  struct JobEntry {
    const JobRecord* record;
    uint32_t source;
    uint32_t first_node;
  };

  // `plans` has each source's record from CreateJobs. Reports assets that share a GUID or a path.
  Catalog(const Sources& sources, std::span<const Record* const> plans, ThreadPool& pool,
          Diagnostics& diagnostics);

  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }
  const Node& operator[](uint32_t node) const { return nodes_[node]; }
  const Sources& GetSources() const { return sources_; }
  const Record& PlanOf(uint32_t source) const { return *plans_[source]; }
  // Whether its plan has any of these Traits.
  bool Has(uint32_t source, unsigned traits) const { return (traits_[source] & traits) != 0; }
  const std::vector<JobEntry>& Jobs() const { return jobs_; }
  // A source's nodes and jobs run from these up to the next source's.
  uint32_t FirstNode(uint32_t source) const { return first_node_[source]; }
  uint32_t FirstJob(uint32_t source) const { return first_job_[source]; }
  std::string FileOf(uint32_t node) const { return sources_.Shown(sources_[nodes_[node].source]); }

  // For a pass over the sources in order: starts to fetch the first bytes of a plan that it will soon need.
  void ReadAhead(uint32_t source, size_t bytes) const {
    constexpr uint32_t kAhead = 8;
    if (size_t{source} + kAhead < plans_.size()) FetchSoon(plans_[source + kAhead], bytes);
  }

  // Takes in a source's new plan, which must have the ShapeOf its old one.
  void Replan(uint32_t source) { AddNodes(source); }
  void SetOutcome(uint32_t job, const Record& outcome);

  // These give kNone if there is none.
  uint32_t Find(std::string_view path) const;
  uint32_t Find(const Guid& guid) const;
  // Appends the nodes that a reference from the source `from` (or kNone) finds.
  void Resolve(sdk::Reference::By by, std::string_view target, std::string_view scope, uint32_t from,
               std::vector<uint32_t>& found) const;
  // What a person means by a path, name, second name or GUID. Several nodes if a name is shared.
  std::vector<uint32_t> Lookup(std::string_view text) const;

 private:
  // From folded text to nodes, built on first use.
  class Table {
   public:
    struct Row {
      Hash key;
      uint32_t node;
      uint32_t next = kNone;
    };
    using Rows = std::vector<Row>;

    // add(node, rows) appends a node's rows, on any thread.
    template <typename Add>
    void Find(const Catalog& catalog, const Hash& key, Add add, std::vector<uint32_t>& found);

   private:
    void Build(const Catalog& catalog, const std::function<void(uint32_t, Rows&)>& add);

    std::once_flag built_;
    Rows rows_;
    FlatIndex index_;
  };

  void AddNodes(uint32_t source);
  void IndexGuids(Diagnostics& diagnostics);
  uint32_t PrimaryOf(uint32_t source) const { return primary_[source]; }
  void FindFile(std::string_view file, std::vector<uint32_t>& found) const;
  void FindFileName(std::string_view name, uint32_t from, std::vector<uint32_t>& found) const;
  void FindName(std::string_view name, std::string_view type, std::vector<uint32_t>& found) const;
  void FindSymbol(std::string_view name, std::string_view scope, std::vector<uint32_t>& found) const;

  const Sources& sources_;
  ThreadPool& pool_;
  std::span<const Record* const> plans_;
  std::vector<uint32_t> first_node_;
  std::vector<uint32_t> first_job_;
  std::vector<uint32_t> primary_;
  std::vector<uint16_t> traits_;
  std::vector<Node> nodes_;
  std::vector<JobEntry> jobs_;
  Arena paths_;
  FlatIndex by_guid_;
  mutable Table by_file_name_;
  mutable Table by_name_;
  mutable Table by_symbol_;
};

}  // namespace assetc::tool
