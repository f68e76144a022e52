// Records that are usable where they lie: in a buffer, or in a mapped file, with nothing to parse.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace assetc::tool {

// An array that lies further on in the same record.
template <typename T>
class List {
 public:
  List() = default;
  List(const List&) = delete;
  List& operator=(const List&) = delete;

  const T* begin() const { return reinterpret_cast<const T*>(reinterpret_cast<const char*>(this) + offset_); }
  const T* end() const { return begin() + size_; }
  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T& operator[](size_t index) const { return begin()[index]; }

 private:
  friend class FlatWriter;
  uint32_t offset_ = 0;
  uint32_t size_ = 0;
};

struct Text : List<char> {
  std::string_view View() const { return {begin(), size()}; }
};

struct TextPair {
  Text name;
  Text value;
};

class FlatWriter {
 public:
  static constexpr size_t kAlignment = 8;

  // Calls fill(writer, root) on a zeroed Root, perhaps more than once. The bytes are a multiple of
  // kAlignment, and last until the thread's next call.
  template <typename Root, typename Fill>
  static std::string_view Write(Fill fill) {
    for (std::vector<char>& buffer = Buffer();; buffer.resize(buffer.size() * 4)) {
      try {
        FlatWriter writer(buffer);
        fill(writer, *writer.Take<Root>(1));
        return {buffer.data(), writer.Size()};
      } catch (const Full&) {
        if (buffer.size() >= kMaxBytes) throw Error("its names, references and messages exceed 1 GiB");
      }
    }
  }

  void Set(Text& text, std::string_view value) {
    if (!value.empty()) std::memcpy(Attach<char>(text, value.size()), value.data(), value.size());
  }

  // Calls fill(element, item) for each of `items`.
  template <typename T, typename Items, typename Fill>
  void Set(List<T>& list, const Items& items, Fill fill) {
    if (items.empty()) return;
    T* element = Attach<T>(list, items.size());
    for (const auto& item : items) fill(*element++, item);
  }

  template <typename Pairs>
  void Set(List<TextPair>& list, const Pairs& pairs) {
    Set(list, pairs, [&](TextPair& out, const auto& pair) {
      const auto& [name, value] = pair;
      Set(out.name, name);
      Set(out.value, value);
    });
  }

  // The size so far, with the padding that ends the record.
  size_t Size() {
    Take<uint64_t>(0);
    return used_;
  }

 private:
  struct Full {};
  static constexpr size_t kMaxBytes = size_t{1} << 30;

  explicit FlatWriter(std::vector<char>& buffer) : buffer_(buffer) {}

  static std::vector<char>& Buffer() {
    thread_local std::vector<char> buffer(size_t{16} << 10);
    return buffer;
  }

  template <typename T>
  T* Take(size_t count) {
    const size_t start = (used_ + alignof(T) - 1) / alignof(T) * alignof(T);
    const size_t end = start + count * sizeof(T);
    if (end > buffer_.size()) throw Full{};
    std::memset(buffer_.data() + used_, 0, end - used_);
    used_ = end;
    return reinterpret_cast<T*>(buffer_.data() + start);
  }

  template <typename T>
  T* Attach(List<T>& list, size_t count) {
    T* elements = Take<T>(count);
    list.offset_ = static_cast<uint32_t>(reinterpret_cast<char*>(elements) - reinterpret_cast<char*>(&list));
    list.size_ = static_cast<uint32_t>(count);
    return elements;
  }

  std::vector<char>& buffer_;
  size_t used_ = 0;
};

}  // namespace assetc::tool
