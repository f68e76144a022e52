// One zstd frame, written or read piece by piece in bounded memory.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/file.h"

namespace assetc::tool {

class FrameEncoder {
 public:
  FrameEncoder(int level, ByteSink sink);
  ~FrameEncoder();

  void Write(std::string_view bytes) { Encode(bytes, false); }
  void Finish(std::string_view last_bytes = {}) { Encode(last_bytes, true); }

  static uint64_t MaxSize(uint64_t bytes);

 private:
  struct Context;

  void Encode(std::string_view bytes, bool last);

  std::unique_ptr<Context> context_;
  ByteSink sink_;
};

class FrameDecoder {
 public:
  // The sink gets no more than `size` bytes, whatever the frame says.
  FrameDecoder(uint64_t size, ByteSink sink);
  ~FrameDecoder();

  void Write(std::string_view frame);
  // Whether the frame has ended, with just `size` bytes.
  bool Whole() const { return !damaged_ && ended_ && left_ == 0; }

 private:
  struct Context;

  std::unique_ptr<Context> context_;
  ByteSink sink_;
  uint64_t left_;
  bool damaged_ = false;
  bool ended_ = false;
};

}  // namespace assetc::tool
