// The 128-bit hash (XXH3) that names content and keys the cache.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace assetc::tool {

struct Hash {
  uint64_t low = 0;
  uint64_t high = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 sees a 0 in every defaulted <=>.
  friend auto operator<=>(const Hash&, const Hash&) = default;
  std::string Hex() const;
};

Hash HashBytes(std::string_view bytes);
// For tables in memory and for stamps, where 64 bits are enough.
uint64_t HashShort(std::string_view bytes, uint64_t seed = 0);

// The bytes of a value that has no padding.
template <typename T>
requires std::has_unique_object_representations_v<T> std::string_view BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Gives HashBytes of all that was passed to Update.
class StreamHasher {
 public:
  StreamHasher();
  ~StreamHasher();
  void Update(std::string_view bytes);
  Hash Finish() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Hashes a sequence of fields. ("ab", "c") and ("a", "bc") differ.
class KeyHasher {
 public:
  KeyHasher& Add(const Hash& hash);
  KeyHasher& Add(uint64_t number) { return Add(Hash{number, 0}); }
  KeyHasher& Add(std::string_view text) { return Add(HashBytes(text)); }
  Hash Finish() const;

 private:
  static constexpr size_t kCapacity = 8;
  Hash fields_[kCapacity];
  size_t count_ = 0;
};

}  // namespace assetc::tool
