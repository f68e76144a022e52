#include "pack/plan.h"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>

#include "base/flat_index.h"
#include "base/text.h"
#include "base/trace.h"
#include "pack/bucket_sort.h"
#include "pack/pack_name.h"

namespace assetc::tool {
namespace {

// A pack holds up to about 13 MiB of small assets, which are slow to store, or 64 MiB of large ones.
constexpr uint64_t kPackWeight = uint64_t{16} << 20;
// An extension that weighs more has packs, and so dictionaries, of its own.
constexpr uint64_t kOwnTrieWeight = kPackWeight / 16;

uint32_t WeightOf(uint64_t size) {
  return static_cast<uint32_t>(std::min<uint64_t>(size, 32 << 10) + std::min(size, kOwnPackBytes) / 4);
}

std::string_view FileExtension(const Manifest::Asset& asset) {
  const std::string_view name = asset.extension.empty() ? asset.path : asset.extension;
  size_t start = name.size();
  while (start > 0 && name[start - 1] != '.' && name[start - 1] != '/') --start;
  return start > 0 && name[start - 1] == '.' ? name.substr(start) : std::string_view();
}

uint64_t ExtensionHash(const Manifest::Asset& asset) {
  char folded[16];
  const std::string_view extension = FileExtension(asset).substr(0, sizeof folded);
  std::ranges::transform(extension, folded, [](char c) { return FoldCase(c); });
  // Definitions and data share .asset, and have too little in common to share a dictionary.
  return HashShort({folded, extension.size()}, asset.type == "Definition" ? 1 : 0);
}

// An asset as planning sees it, small enough that all of them stay in the processor's cache.
struct Candidate {
  uint64_t guid_hash;
  uint64_t content_hash;
  uint32_t extension_hash;
  uint32_t weight;
  uint32_t group;
  uint32_t trie;
};

// The members of one group that are split into packs by the bits of their keys.
struct Trie {
  uint32_t group = 0;
  uint32_t example = kNone;  // An asset with the extension of all members. None for a group's mixed trie.
  uint64_t id = 0;
  uint64_t weight = 0;
  uint32_t first = 0;
  uint32_t count = 0;
};

std::vector<Candidate> MakeCandidates(const Manifest& manifest, ThreadPool& pool) {
  std::vector<Candidate> candidates(manifest.assets.size());
  pool.ParallelRanges(candidates.size(), 8192, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const Manifest::Asset& asset = manifest.assets[i];
      candidates[i] = {
          HashShort(BytesOf(asset.guid)), asset.content.low, static_cast<uint32_t>(ExtensionHash(asset)),
          WeightOf(asset.size),           asset.group,       kNone};
    }
  });
  return candidates;
}

// For each asset, the one that stores its bytes. Bytes that several groups need move to the first group.
std::vector<uint32_t> ChooseOwners(const Manifest& manifest, std::vector<Candidate>& candidates) {
  const auto count = static_cast<uint32_t>(candidates.size());
  FlatIndex by_content(count);
  std::vector<uint32_t> owners(count);
  std::vector<std::pair<uint32_t, uint32_t>> repeats;  // An asset, and the first that has its bytes.
  for (uint32_t i = 0; i < count; ++i) {
    owners[i] = i;
    const uint32_t first = by_content.Insert(candidates[i].content_hash, i, [&](uint32_t other) {
      return manifest.assets[other].content == manifest.assets[i].content;
    });
    if (first == i) continue;
    repeats.emplace_back(i, first);
    Candidate& owner = candidates[owners[first]];
    if (owner.group != candidates[i].group) owner.group = candidates[i].group = 0;
    if (candidates[i].guid_hash < owner.guid_hash) owners[first] = i;
  }
  for (const auto& [asset, first] : repeats) owners[asset] = owners[first];
  return owners;
}

// Sets each owner's `trie`.
std::vector<Trie> ChooseTries(const Manifest& manifest, const std::vector<uint32_t>& owners,
                              std::vector<Candidate>& candidates) {
  std::vector<Trie> tries;
  for (const std::string& group : manifest.groups) {
    tries.push_back({.group = static_cast<uint32_t>(tries.size()), .id = HashShort(group)});
  }
  std::unordered_map<uint64_t, uint32_t> by_extension;
  for (uint32_t i = 0; i < candidates.size(); ++i) {
    if (owners[i] != i) continue;
    Candidate& owner = candidates[i];
    owner.trie = static_cast<uint32_t>(tries.size());
    const uint64_t group_id = tries[owner.group].id;
    if (owner.weight == WeightOf(kOwnPackBytes)) {
      tries.push_back({owner.group, i, HashShort(BytesOf(owner.guid_hash), group_id), kPackWeight});
    } else {
      const auto [found, added] =
          by_extension.try_emplace(uint64_t{owner.group} << 32 | owner.extension_hash, owner.trie);
      if (added) tries.push_back({owner.group, i, HashShort(BytesOf(owner.extension_hash), group_id)});
      owner.trie = found->second;
      tries[owner.trie].weight += owner.weight;
    }
  }
  for (Candidate& owner : candidates) {
    if (owner.trie == kNone) continue;
    if (tries[owner.trie].weight <= kOwnTrieWeight) owner.trie = owner.group;
    ++tries[owner.trie].count;
  }
  return tries;
}

std::vector<Member> SortMembers(const std::vector<Candidate>& candidates, std::vector<Trie>& tries,
                                ThreadPool& pool) {
  uint32_t total = 0;
  for (Trie& trie : tries) {
    trie.first = total;
    total += std::exchange(trie.count, 0);
  }
  std::vector<Member> members(total);
  for (uint32_t i = 0; i < candidates.size(); ++i) {
    const Candidate& owner = candidates[i];
    if (owner.trie == kNone) continue;
    Trie& trie = tries[owner.trie];
    // A mixed trie keeps each extension together, so that one which outgrows it leaves from one pack.
    const uint64_t key = trie.example != kNone
                             ? owner.guid_hash
                             : uint64_t{owner.extension_hash} << 32 | (owner.guid_hash & UINT32_MAX);
    members[trie.first + trie.count++] = {key, i, owner.weight};
  }
  pool.ParallelFor(tries.size(), [&](size_t i) {
    BucketSort(
        std::span(members).subspan(tries[i].first, tries[i].count), [](const Member& m) { return m.key; },
        [](const Member& a, const Member& b) { return a.asset < b.asset; });
  });
  return members;
}

// Splits at the first bit in which the keys differ. The lower half keeps the name, so a split changes one
// pack and adds one.
void SplitIntoPacks(std::span<const Member> members, const std::string& label, uint64_t trie_id,
                    uint64_t prefix, PackPlan& plan) {
  uint64_t weight = 0;
  for (const Member& member : members) weight += member.weight;
  const uint64_t bit = std::bit_floor(members.front().key ^ members.back().key);
  if (weight <= kPackWeight || bit == 0) {
    plan.packs.push_back({PackName(label, HashShort(BytesOf(prefix), trie_id)),
                          static_cast<uint32_t>(members.data() - plan.members.data()),
                          static_cast<uint32_t>(members.size()), weight});
    return;
  }
  const auto upper =
      std::ranges::partition_point(members, [&](const Member& m) { return (m.key & bit) == 0; });
  SplitIntoPacks({members.begin(), upper}, label, trie_id, prefix, plan);
  SplitIntoPacks({upper, members.end()}, label, trie_id, upper->key & ~(bit - 1), plan);
}

// Hash order served to split the packs. Within one, the manifest's order keeps a folder's assets together, so
// that the build and the game both read memory and disk in sequence.
void OrderWithinPacks(size_t asset_count, PackPlan& plan) {
  std::vector<uint32_t> next;  // For each pack.
  std::vector<std::pair<Member, uint32_t>> by_asset(asset_count, {{}, kNone});
  for (const PlannedPack& pack : plan.packs) {
    for (const Member& member : plan.Members(pack))
      by_asset[member.asset] = {member, static_cast<uint32_t>(next.size())};
    next.push_back(pack.first);
  }
  for (const auto& [member, pack] : by_asset) {
    if (pack != kNone) plan.members[next[pack]++] = member;
  }
}

std::string LabelOf(const Manifest& manifest, const Trie& trie) {
  const std::string group = trie.group == 0 ? "main" : manifest.groups[trie.group];
  if (trie.example == kNone) return group;
  return group + "-" + std::string(FileExtension(manifest.assets[trie.example]));
}

}  // namespace

PackPlan PlanPacks(const Manifest& manifest, ThreadPool& pool) {
  const TraceSpan span("plan packs");
  std::vector<Candidate> candidates = MakeCandidates(manifest, pool);
  const std::vector<uint32_t> owners = ChooseOwners(manifest, candidates);
  std::vector<Trie> tries = ChooseTries(manifest, owners, candidates);

  PackPlan plan;
  plan.members = SortMembers(candidates, tries, pool);
  for (const Trie& trie : tries) {
    if (trie.count == 0) continue;
    SplitIntoPacks(std::span(plan.members).subspan(trie.first, trie.count), LabelOf(manifest, trie), trie.id,
                   0, plan);
  }
  std::ranges::sort(plan.packs, {}, &PlannedPack::name);
  OrderWithinPacks(owners.size(), plan);

  plan.member_of.resize(owners.size());
  for (uint32_t i = 0; i < plan.members.size(); ++i) plan.member_of[plan.members[i].asset] = i;
  for (size_t i = 0; i < owners.size(); ++i) plan.member_of[i] = plan.member_of[owners[i]];
  return plan;
}

}  // namespace assetc::tool
