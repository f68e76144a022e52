// Compiles a JSON value, given piece by piece, to MessagePack and the references that it holds.
#pragma once

#include <assetc/builder.h>

#include <string>
#include <string_view>
#include <vector>

#include "builders/data/message_pack.h"

namespace assetc::builders {

inline constexpr std::string_view kAssetKey = "$asset";
inline constexpr std::string_view kExtendsKey = "$extends";
inline constexpr std::string_view kPlatformsKey = "$platforms";

// 8-4-4-4-12 hexadecimal digits.
bool IsGuidText(std::string_view text);

struct CompiledData {
  std::string bytes;
  std::string type;  // The top-level "type" string, if there is one.
  std::vector<sdk::Reference> references;
  std::vector<sdk::Position> malformed_assets;  // Each "$asset" that is not a lone, non-empty string.
};

// Where a string stands in its document.
struct DataPlace {
  std::string_view key;  // The nearest key above it.
  unsigned depth = 0;    // How many objects and arrays hold it.

  DataPlace Item() const { return {key, depth + 1}; }
  DataPlace Member(std::string_view name) const { return {name, depth + 1}; }
};

class DataWriter {
 public:
  DataWriter(sdk::Context& context, MessagePackWriter& out);

  // Writes a string or a key.
  void String(std::string_view text, DataPlace place) {
    out_.String(text);
    if (text.size() == kGuidSize || in_pack_) NoteGuid(text, place);
    ++string_count_;
  }
  // Writes {"$asset": target}.
  void Asset(std::string_view target);
  // Notes that the next string is an "$asset" key in any other kind of object.
  void MalformedAsset() { malformed_strings_.push_back(string_count_); }

  // `json` is the text whose every string was written, in order. If it is empty, positions stay unknown.
  CompiledData Finish(std::string_view type, std::string_view json);

 private:
  static constexpr size_t kGuidSize = 36;

  void NoteGuid(std::string_view text, DataPlace place);
  void AddReference(sdk::Reference reference);

  sdk::Context& context_;
  MessagePackWriter& out_;
  bool in_pack_;
  std::vector<sdk::Reference> references_;
  // The parser keeps no positions, so a string is known by how many came before it.
  size_t string_count_ = 0;
  std::vector<size_t> reference_strings_;
  std::vector<size_t> malformed_strings_;
};

}  // namespace assetc::builders
