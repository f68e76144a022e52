#include "builders/common/text.h"

#include <iconv.h>
#include <utf8proc.h>

#include <cstdint>
#include <stdexcept>

namespace assetc::builders {

bool IsUtf8(std::string_view text) {
  while (!text.empty()) {
    utf8proc_ssize_t size = 1;
    if (utf8proc_int32_t code = 0; static_cast<unsigned char>(text[0]) >= 0x80) {
      size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                              static_cast<utf8proc_ssize_t>(text.size()), &code);
    }
    if (size <= 0) return false;
    text.remove_prefix(static_cast<size_t>(size));
  }
  return true;
}

std::string AsUtf8(std::string_view text) {
  if (IsUtf8(text)) return std::string(text);
  std::string converted;
  for (const char c : text) {
    utf8proc_uint8_t bytes[4];
    converted.append(bytes, bytes + utf8proc_encode_char(static_cast<unsigned char>(c), bytes));
  }
  return converted;
}

std::string_view DecodeText(std::string_view bytes, std::string& storage) {
  if (!HasUtf16Bom(bytes)) return sdk::WithoutBom(bytes);
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) throw std::runtime_error("iconv cannot convert UTF-16");
  storage.resize(bytes.size() / 2 * 3);
  char* in = const_cast<char*>(bytes.data());
  char* out = storage.data();
  size_t in_left = bytes.size();
  size_t out_left = storage.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  storage.resize(storage.size() - out_left);
  // An invalid byte marks where the text broke off, so that the loss cannot pass for the end of the file.
  if (in_left != 0) storage += '\xff';
  return storage;
}

bool CheckTextSize(sdk::Context& context) {
  if (context.SourceSize() <= sdk::kMaxTextBytes) return true;
  context.Error({}, "the file is larger than the limit of 1 GiB for a text asset");
  return false;
}

}  // namespace assetc::builders
