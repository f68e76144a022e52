// Scans the input as an OGRE mesh.
#include "check_scan.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  assetc::test::CheckScan(assetc::builders::ScanOgreMesh, data, size);
  return 0;
}
