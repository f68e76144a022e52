// Scans the input as an OBJ model and as its material library.
#include "check_scan.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  assetc::test::CheckScan(assetc::builders::ScanObj, data, size);
  assetc::test::CheckScan(assetc::builders::ScanMtl, data, size);
  return 0;
}
