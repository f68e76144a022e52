// Decides whether a call of a builder has to run, and why. It looks in the journal of this platform's last
// build, then in the store.
#pragma once

#include <array>
#include <atomic>
#include <string>

#include "build/world.h"
#include "cache/store_writers.h"

namespace assetc::tool {

// What is known of a call before it runs.
struct Call {
  enum Part { kSource, kBuilder, kDeclaration, kSourceDependencies, kJobDependencies, kPartCount };

  Hash slot;  // Which call it is, from one build to the next.
  uint32_t source = 0;
  std::array<Hash, kPartCount> parts{};

  Hash Key(const Sources& sources) const;
};

class Calls {
 public:
  struct Miss {
    std::string reason;
    Call::Part part = Call::kPartCount;  // The part that changed, if one did.
  };

  // `thorough` reads every product before it trusts a result. With `dry`, new results are not cached.
  Calls(const World& world, bool thorough, bool dry);

  // Records last as long as this object. Threads may work at once on different calls.
  const Record* Find(const Call& call, Miss* miss, Entries& store);
  const Record* Keep(const Call& call, const Draft& draft, Entries& store);
  Content KeepContent(std::string_view bytes, StoreBatch& batch) const;

  // Marks each result in use, and its products, for the store's eviction.
  void TouchAll();
  void Save(bool complete);

 private:
  struct Head;

  const Record* Note(const Call& call, const Hash& key, const Record& record);
  bool StillHolds(const Call& call, const Head& head, Miss* miss);
  bool HasProducts(const Record& record);

  const World& world_;
  bool thorough_;
  bool dry_;
  Journal journal_;
  Arena unsaved_;
};

}  // namespace assetc::tool
