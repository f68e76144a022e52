#include "pack/store_packs.h"

#include <algorithm>
#include <atomic>

#include "base/trace.h"
#include "pack/dictionary.h"
#include "pack/pack_writer.h"

namespace assetc::tool {
namespace {

constexpr size_t kBatchSizePerThread = 2 << 20;
constexpr size_t kLookAhead = 16;
constexpr size_t kProgressStep = 256;

// A pack's recipe is a hash of how its bytes are encoded, then a hash of what they are.
uint64_t EncodingOf(const PackSettings& settings) {
  return KeyHasher()
      .Add(static_cast<uint64_t>(settings.codec))
      .Add(uint64_t{settings.small_memory})
      .Finish()
      .low;
}

class PackStore {
 public:
  PackStore(const Manifest& manifest, const PackPlan& plan, const OldBuild& old, OutputFolder& folder,
            ThreadPool& pool)
      : manifest_(manifest),
        plan_(plan),
        old_(old),
        folder_(folder),
        pool_(pool),
        states_(plan.packs.size()) {
    result_.packs.resize(plan.packs.size());
    result_.members.resize(plan.members.size());
  }

  StoredPacks Run(ContentSource& content, const std::function<void(size_t, size_t)>& on_progress) && {
    pool_.ParallelFor(states_.size(), [&](size_t pack) { Survey(static_cast<uint32_t>(pack)); });

    std::vector<uint32_t> stale;
    uint64_t bytes = 0;
    size_t total = 0;
    for (uint32_t pack = 0; pack < states_.size(); ++pack) {
      if (states_[pack].kept) continue;
      stale.push_back(pack);
      bytes += states_[pack].bytes;
      total += plan_.packs[pack].count;
    }
    if (!stale.empty()) folder_.BeginStaging();

    // The largest go first and get the largest batches, so that no core waits for one pack at the end.
    std::ranges::sort(stale, std::greater(), [&](uint32_t pack) { return states_[pack].bytes; });
    const uint64_t bytes_per_thread = bytes / pool_.Size() + 1;
    std::atomic<size_t> done = 0;
    pool_.ParallelFor(stale.size(), [&](size_t i) {
      const size_t batch_size = kBatchSizePerThread * (states_[stale[i]].bytes / bytes_per_thread + 1);
      Write(stale[i], batch_size, content, [&](size_t members) {
        if (on_progress) on_progress(done += members, total);
      });
    });
    for (uint32_t pack = 0; pack < states_.size(); ++pack) {
      if (states_[pack].kept) result_.kept.push_back(plan_.packs[pack].name);
    }
    return std::move(result_);
  }

 private:
  struct State {
    const PackInfo* intact = nullptr;  // The published pack of this name, unless it is damaged.
    const PackInfo* old = nullptr;     // The same, if it is also encoded as this one would be.
    uint64_t bytes = 0;
    bool kept = false;
  };

  // A pack has only some of the manifest's assets, so each would wait for memory.
  [[gnu::always_inline]] void PrefetchAhead(size_t member) const {
    if (member + kLookAhead < plan_.members.size())
      __builtin_prefetch(&manifest_.assets[plan_.members[member + kLookAhead].asset].size);
  }

  // Finds the pack's recipe, and what the published pack already holds. A place of offset 0 is unknown.
  void Survey(uint32_t pack) {
    const PlannedPack& planned = plan_.packs[pack];
    State& state = states_[pack];
    const PackInfo* old = state.intact = old_.IntactPack(planned.name);
    if (old != nullptr && old_.IsSealed() && old->recipe[0] == encoding_) state.old = old;

    // The keys are ingredients too, because they choose the dictionary's samples.
    std::vector<uint64_t> ingredients;
    ingredients.reserve(size_t{planned.count} * 3);
    bool all_found = state.old != nullptr;
    for (uint32_t i = planned.first; i < planned.first + planned.count; ++i) {
      PrefetchAhead(i);
      const Manifest::Asset& asset = manifest_.assets[plan_.members[i].asset];
      ingredients.insert(ingredients.end(), {plan_.members[i].key, asset.content.low, asset.content.high});
      state.bytes += asset.size;
      const std::optional<Place> place = state.old != nullptr ? old_.Find(*old, asset) : std::nullopt;
      result_.members[i] = {place.value_or(Place{}), pack};
      all_found = all_found && place;
    }

    PackInfo& info = result_.packs[pack];
    planned.name.copy(info.name.text, sizeof info.name.text - 1);
    info.recipe[0] = encoding_;
    info.recipe[1] =
        HashShort({reinterpret_cast<const char*>(ingredients.data()), std::span(ingredients).size_bytes()});
    state.kept = all_found && old->recipe[1] == info.recipe[1];
    if (state.kept) info = *old;
  }

  void Write(uint32_t pack, size_t batch_size, ContentSource& content,
             const std::function<void(size_t)>& advance) {
    const PlannedPack& planned = plan_.packs[pack];
    const TraceSpan span("write pack", planned.name);
    const std::string dictionary = MakeDictionary(manifest_, plan_.Members(planned), content);
    result_.packs[pack].dictionary_size = static_cast<uint32_t>(dictionary.size());

    Mapping old_file;
    bool same_dictionary = false;
    if (const PackInfo* old = states_[pack].old) {
      old_file = Mapping(File::OpenToRead(folder_.PathOf(planned.name)), Mapping::Access::kRead);
      same_dictionary =
          old_file.Bytes().substr(sizeof(format::PackHeader), old->dictionary_size) == dictionary;
    }

    PackWriter writer(folder_.Create(planned.name), manifest_, content, dictionary, batch_size, pool_);
    for (uint32_t i = 0; i < planned.count; ++i) {
      PrefetchAhead(planned.first + i);
      const uint32_t asset = plan_.members[planned.first + i].asset;
      Place& place = result_.members[planned.first + i].place;
      const uint64_t list_size = BlockListSize(place.size, manifest_.settings);
      if (place.offset != 0 && (same_dictionary || place.size > format::kMaxSizeWithDictionary)) {
        writer.AddStored(asset, old_file.Bytes().substr(place.offset, place.stored + list_size), place);
      } else {
        writer.Add(asset, place);
      }
      if (i % kProgressStep == kProgressStep - 1) advance(kProgressStep);
    }
    writer.Finish(result_.packs[pack]);
    advance(planned.count % kProgressStep);
    KeepIfSame(pack);
  }

  // A pack that comes out as it was stays the same file, with the same time.
  void KeepIfSame(uint32_t pack) {
    State& state = states_[pack];
    const PackInfo& made = result_.packs[pack];
    state.kept =
        state.intact != nullptr && state.intact->size == made.size && state.intact->checksum == made.checksum;
    if (state.kept) folder_.Unstage(plan_.packs[pack].name);
  }

  const Manifest& manifest_;
  const PackPlan& plan_;
  const OldBuild& old_;
  OutputFolder& folder_;
  ThreadPool& pool_;
  const uint64_t encoding_ = EncodingOf(manifest_.settings);
  std::vector<State> states_;
  StoredPacks result_;
};

}  // namespace

StoredPacks StorePacks(const Manifest& manifest, const PackPlan& plan, const OldBuild& old,
                       ContentSource& content, OutputFolder& folder,
                       const std::function<void(size_t, size_t)>& on_progress, ThreadPool& pool) {
  const TraceSpan span("store packs");
  return PackStore(manifest, plan, old, folder, pool).Run(content, on_progress);
}

}  // namespace assetc::tool
