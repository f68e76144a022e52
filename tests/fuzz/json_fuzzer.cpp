// The pass that explains faults must refuse exactly what the parser refuses, and a value must survive ToJson.
#include <cstdlib>

#include "base/json.h"
#include "base/json_faults.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace assetc::tool;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (text.starts_with('\xef')) return 0;  // Only ParseJson skips a byte order mark.
  Diagnostics diagnostics;
  const std::optional<Value> value = ParseJson(text, diagnostics);
  if (value.has_value() != (CountOf(FindJsonFaults(text), Severity::kError) == 0)) std::abort();
  if (value && !(ParseJson(ToJson(*value), diagnostics) == value)) std::abort();
  return 0;
}
