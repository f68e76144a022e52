#include "build/tool_digest.h"

namespace assetc::tool {

Hash ToolDigest() {
  return HashBytes(
#include "tool_digest.inc"
  );
}

}  // namespace assetc::tool
