// Scans the input as glTF or GLB.
#include "check_scan.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  assetc::test::CheckScan(assetc::builders::ScanGltf, data, size);
  return 0;
}
