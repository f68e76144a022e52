#include "graph/view.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/trace.h"

namespace assetc::tool {

View::View(const Knowledge& knowledge, Kind kind)
    : knowledge_(knowledge),
      catalog_(knowledge.graph.GetCatalog()),
      kind_(kind),
      own_(kind == Kind::kProduct  ? catalog_.size()
           : kind == Kind::kSource ? catalog_.GetSources().size()
                                   : static_cast<uint32_t>(catalog_.Jobs().size())),
      last_from_(own_, kNone) {
  const TraceSpan span("view");
  edges_.first.reserve(own_ + 1);
  kind == Kind::kProduct ? AddProducts() : kind == Kind::kSource ? AddSources() : AddJobs();
  for (const auto& [vertex, matches] : others_) {
    for (const uint32_t match : matches) Connect(match);
    edges_.EndVertex();
  }
}

// From the vertex that is being filled.
void View::Connect(uint32_t to, const Position* position) {
  const uint32_t from = edges_.size();
  if (to == from || std::exchange(last_from_[to], from) == from) return;
  edges_.to.push_back(to);
  positions_.push_back(position);
  if (kind_ != Kind::kProduct && to >= own_ && others_[to - own_].first.state == State::kMissing)
    gaps_.push_back({from, to, position});
}

uint32_t View::OtherVertex(const Vertex& vertex, std::span<const uint32_t> matches) {
  const uint64_t key = FoldedHash(vertex.name).low;
  for (auto [at, end] = others_by_name_.equal_range(key); at != end; ++at) {
    const auto& [known, its_matches] = others_[at->second - own_];
    if (known.state == vertex.state && its_matches.data() == matches.data() &&
        EqualFolded(known.name, vertex.name)) {
      return at->second;
    }
  }
  others_.emplace_back(vertex, matches);
  last_from_.push_back(kNone);
  return others_by_name_.emplace(key, static_cast<uint32_t>(last_from_.size() - 1))->second;
}

void View::AddProducts() {
  edges_.to.reserve(size_t{2} * own_);
  positions_.reserve(size_t{2} * own_);
  auto broken = knowledge_.broken.begin();
  for (uint32_t node = 0; node < own_; ++node) {
    for (const Edge& edge : knowledge_.graph.EdgesOf(node)) {
      if (edge.to != kNone) Connect(edge.to, &edge.reference->position);
    }
    ForEachSubAsset(catalog_, node, [&](uint32_t sub_asset) { Connect(sub_asset); });
    for (; broken != knowledge_.broken.end() && broken->from == node; ++broken) {
      const ReferenceRecord& reference = *broken->edge.reference;
      const uint32_t to = broken->edge.to != kNone ? broken->edge.to : OtherVertex({reference.target.View()});
      Connect(to, &reference.position);
      gaps_.push_back({node, to, &reference.position});
    }
    edges_.EndVertex();
  }
}

uint32_t View::FileVertex(std::string_view path) {
  if (const uint32_t source = catalog_.GetSources().Find(path); source != kNone) return source;
  const std::optional<uint64_t> size = knowledge_.size_of_other_file(path);
  return OtherVertex(
      {.name = path, .size = size.value_or(0), .state = size ? State::kInput : State::kMissing});
}

uint32_t View::PatternVertex(std::string_view pattern, Glob (*compile)(std::string_view)) {
  return OtherVertex({.name = pattern, .state = State::kPattern},
                     catalog_.GetSources().Matching(compile(pattern)));
}

void View::AddReads(const Record& record) {
  for (const Observation& observation : record.observations) {
    const std::string_view subject = observation.subject.View();
    // A builder tries each place where a file may be. Those that are empty matter only if it then failed.
    if (observation.question == Question::kFile &&
        (record.failed || catalog_.GetSources().Find(subject) != kNone ||
         knowledge_.size_of_other_file(subject))) {
      Connect(FileVertex(subject));
    }
    if (observation.question == Question::kGlob) Connect(PatternVertex(subject, Glob::Anchored));
    if (observation.question != Question::kProjectFile) continue;
    // A tool's paths start at the project folder.
    for (const SourceRoot& root : catalog_.GetSources().GetProject().source_roots) {
      if (!subject.starts_with(root.shown)) continue;
      const uint32_t source = catalog_.GetSources().Find(CleanPath(subject.substr(root.shown.size())));
      if (source != kNone) Connect(source);
    }
  }
}

void View::AddSources() {
  using By = sdk::SourceDependency::By;
  for (uint32_t source = 0; source < own_; ++source) {
    const Record& plan = catalog_.PlanOf(source);
    for (uint32_t i = 0; i < plan.source_dependencies.size(); ++i) {
      const SourceDependencyRecord& declared = plan.source_dependencies[i];
      const std::string_view target = declared.target.View();
      const uint32_t found = knowledge_.source_graph.Edges().Of(source)[i];
      Connect(found < own_                   ? found
              : declared.by == By::kWildcard ? PatternVertex(target, Glob::Wildcard)
              : declared.by == By::kPath     ? FileVertex(target)
                                             : OtherVertex({target}),
              &declared.position);
    }
    AddReads(plan);
    for (uint32_t job = catalog_.FirstJob(source); job < catalog_.FirstJob(source + 1); ++job) {
      if (const Record* outcome = knowledge_.outcome_of(job)) AddReads(*outcome);
    }
    edges_.EndVertex();
  }
}

void View::AddJobs() {
  job_names_.reserve(own_);
  for (uint32_t job = 0; job < own_; ++job) {
    const Catalog::JobEntry& entry = catalog_.Jobs()[job];
    job_names_.push_back(entry.record->key.empty() ? catalog_.GetSources()[entry.source].path
                                                   : names_.Keep(JobName(catalog_, job)));
    for (uint32_t i = 0; i < entry.record->dependencies.size(); ++i) {
      const JobDependencyRecord& declared = entry.record->dependencies[i];
      uint32_t target = knowledge_.job_dependencies.Of(job)[i];
      if (target == own_) {
        const std::string key = declared.job.empty() ? "" : fmt::format(" [{}]", declared.job.View());
        target = OtherVertex({names_.Keep(std::string(declared.source.View()) + key)});
      }
      Connect(target, &declared.position);
    }
    edges_.EndVertex();
  }
}

std::pair<uint32_t, uint32_t> View::NodesOf(uint32_t vertex) const {
  if (kind_ == Kind::kProduct) return {vertex, vertex + 1};
  if (kind_ == Kind::kSource) return {catalog_.FirstNode(vertex), catalog_.FirstNode(vertex + 1)};
  const Catalog::JobEntry& job = catalog_.Jobs()[vertex];
  return {job.first_node, job.first_node + job.record->products.size()};
}

uint32_t View::SourceOf(uint32_t vertex) const {
  if (vertex >= own_) return kNone;
  if (kind_ == Kind::kSource) return vertex;
  return kind_ == Kind::kProduct ? catalog_[vertex].source : catalog_.Jobs()[vertex].source;
}

std::string View::FileOf(uint32_t vertex) const {
  const Sources& sources = catalog_.GetSources();
  return vertex < own_ ? sources.Shown(sources[SourceOf(vertex)]) : "";
}

std::string_view View::NameOf(uint32_t vertex) const {
  if (vertex >= own_) return others_[vertex - own_].first.name;
  if (kind_ == Kind::kJob) return job_names_[vertex];
  return kind_ == Kind::kProduct ? catalog_[vertex].path : catalog_.GetSources()[vertex].path;
}

bool View::Ships(uint32_t vertex) const {
  if (vertex >= own_) return false;
  for (auto [node, end] = NodesOf(vertex); node < end; ++node) {
    if (knowledge_.closure.Ships(node)) return true;
  }
  return false;
}

void View::Prefetch(std::span<const uint32_t> vertices, bool names_only) const {
  if (kind_ != Kind::kProduct) return;
  const auto fetch = [&](auto address_in) {
    for (const uint32_t vertex : vertices) {
      if (vertex < own_) FetchSoon(address_in(catalog_[vertex]));
    }
  };
  fetch([](const Node& node) { return &node; });
  fetch([](const Node& node) { return &node.ships; });
  fetch([](const Node& node) { return node.path.data(); });
  fetch([](const Node& node) { return &node.path.back(); });
  if (names_only) return;
  fetch([](const Node& node) { return node.declared; });
  fetch([](const Node& node) { return &node.declared->extension; });
  fetch([](const Node& node) { return node.declared->type.begin(); });
}

View::Vertex View::operator[](uint32_t vertex) const {
  if (vertex >= own_) return others_[vertex - own_].first;
  const uint32_t number = SourceOf(vertex);
  const Source& source = catalog_.GetSources()[number];
  const Record& plan = catalog_.PlanOf(number);
  const auto [begin, end] = NodesOf(vertex);
  Vertex result{.name = NameOf(vertex),
                .type = begin < end ? catalog_[begin].declared->type.View() : "",
                .guid = kind_ == Kind::kProduct ? &catalog_[vertex].guid : &source.guid,
                .state = Ships(vertex) ? State::kShips
                         : plan.ships  ? State::kLeftOut
                                       : State::kInput,
                .failed = catalog_.Has(number, kHasMessages) && plan.failed};
  if (kind_ == Kind::kSource) {
    result.size = source.stamp.size;
    return result;
  }
  for (uint32_t node = begin; node < end; ++node) {
    const ProductRecord& product = catalog_[node].Latest();
    const bool pending = product.content.place == Content::Place::kPending;
    result.size += !pending ? product.content.size : product.key.empty() ? source.stamp.size : 0;
    result.estimated = result.estimated || pending;
  }
  return result;
}

std::vector<uint32_t> View::Find(const std::string& text) const {
  std::vector<uint32_t> nodes = NodesNamedBy(catalog_, text);
  const auto other = others_by_name_.find(FoldedHash(CleanPath(text)).low);
  if (nodes.empty() && other != others_by_name_.end()) return {other->second};
  if (nodes.empty()) catalog_.Resolve(sdk::Reference::By::kFileName, CleanPath(text), "", kNone, nodes);
  std::vector<uint32_t> found;
  for (const uint32_t node : nodes) {
    const uint32_t source = catalog_[node].source;
    if (kind_ != Kind::kJob || !catalog_[node].primary) {
      found.push_back(kind_ == Kind::kProduct ? node : kind_ == Kind::kSource ? source : catalog_[node].job);
      continue;
    }
    for (uint32_t job = catalog_.FirstJob(source); job < catalog_.FirstJob(source + 1); ++job)
      found.push_back(job);
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace assetc::tool
