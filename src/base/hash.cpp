#include "base/hash.h"

#include <fmt/core.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>
#ifdef ASSETC_XXHASH_DISPATCH
#include <xxh_x86dispatch.h>  // The same hashes, with the widest vectors that the processor has.
#endif

namespace assetc::tool {
namespace {

// xxHash 0.8.1 returns from its AVX code with the registers' upper halves in use. All SSE code that the
// thread runs after that, astcenc's above all, goes at as little as half its speed.
void LeaveWideVectors() {
#ifdef ASSETC_XXHASH_DISPATCH
  if (__builtin_cpu_supports("avx")) asm volatile("vzeroupper");
#endif
}

}  // namespace

#ifdef ASSETC_XXHASH_DISPATCH
// The library picks its vectors on the first long input, without a lock. That has to be before any thread
// starts.
static const Hash kFirstLongHash = HashBytes(std::string(1024, '\0'));
#endif

std::string Hash::Hex() const { return fmt::format("{:016x}{:016x}", high, low); }

Hash HashBytes(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  LeaveWideVectors();
  return {hash.low64, hash.high64};
}

uint64_t HashShort(std::string_view bytes, uint64_t seed) {
  const uint64_t hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
  LeaveWideVectors();
  return hash;
}

struct StreamHasher::State {
  XXH3_state_t xxh;
};

StreamHasher::StreamHasher() : state_(std::make_unique<State>()) { XXH3_128bits_reset(&state_->xxh); }

StreamHasher::~StreamHasher() = default;

void StreamHasher::Update(std::string_view bytes) {
  XXH3_128bits_update(&state_->xxh, bytes.data(), bytes.size());
  LeaveWideVectors();
}

Hash StreamHasher::Finish() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(&state_->xxh);
  return {hash.low64, hash.high64};
}

KeyHasher& KeyHasher::Add(const Hash& hash) {
  if (count_ == kCapacity) {
    fields_[0] = Finish();
    count_ = 1;
  }
  fields_[count_++] = hash;
  return *this;
}

Hash KeyHasher::Finish() const {
  return HashBytes({reinterpret_cast<const char*>(fields_), count_ * sizeof(Hash)});
}

}  // namespace assetc::tool
