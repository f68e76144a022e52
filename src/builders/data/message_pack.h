// Writes MessagePack with msgpack-c's C packer. Its C++ packer would write 1.0 and -0.0 as integers.
#pragma once

#include <msgpack.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

namespace assetc::builders {

class MessagePackWriter {
 public:
  void Null() { Pack(msgpack_pack_nil); }
  void Bool(bool flag) { Pack(flag ? msgpack_pack_true : msgpack_pack_false); }
  void Int(int64_t number) { Pack(msgpack_pack_int64, number); }
  void Unsigned(uint64_t number) { Pack(msgpack_pack_uint64, number); }

  // In 32 bits where that is exact.
  void Float(double number) {
    if (std::abs(number) <= std::numeric_limits<float>::max() && static_cast<float>(number) == number) {
      Pack(msgpack_pack_float, static_cast<float>(number));
    } else {
      Pack(msgpack_pack_double, number);
    }
  }

  void String(std::string_view text) {
    Pack(msgpack_pack_str, text.size());
    if (!text.empty()) Pack(msgpack_pack_str_body, text.data(), text.size());
  }

  // The items, or the keys and values in turn, follow.
  void Array(size_t count) { Pack(msgpack_pack_array, count); }
  void Map(size_t count) { Pack(msgpack_pack_map, count); }

  // For a container whose items were written, from `start` on, before their number was known.
  void InsertHeader(size_t start, bool map, size_t count) {
    const size_t end = size_;
    map ? Map(count) : Array(count);
    const std::string header = buffer_.substr(end, size_ - end);
    std::memmove(&buffer_[start + header.size()], &buffer_[start], end - start);
    header.copy(&buffer_[start], header.size());
  }

  size_t Size() const { return size_; }
  // Memory that stays unused is never touched.
  void Reserve(size_t size) { buffer_.reserve(size); }

  // What was written. The writer is then empty, and keeps its memory unless that is much.
  std::string Take() {
    if (buffer_.capacity() <= kMostKept) return {buffer_.data(), std::exchange(size_, 0)};
    buffer_.resize(std::exchange(size_, 0));
    return std::exchange(buffer_, {});
  }

 private:
  static constexpr size_t kMostKept = size_t{4} << 20;

  // With the packer made here, the compiler sees its callback and inlines each write down to a store.
  template <typename Function, typename... Arguments>
  [[gnu::always_inline, gnu::flatten]] void Pack(Function function, Arguments... arguments) {
    msgpack_packer packer{this, Append};
    function(&packer, arguments...);
  }

  static int Append(void* writer, const char* bytes, size_t count) {
    auto& self = *static_cast<MessagePackWriter*>(writer);
    if (self.buffer_.size() - self.size_ < count) self.Grow(count);
    std::memcpy(self.buffer_.data() + self.size_, bytes, count);
    self.size_ += count;
    return 0;
  }

  [[gnu::noinline]] void Grow(size_t count) {
    buffer_.resize(size_ + count + std::clamp<size_t>(size_, 512, 65536));
  }

  std::string buffer_;
  size_t size_ = 0;
};

}  // namespace assetc::builders
