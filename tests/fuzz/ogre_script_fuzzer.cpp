// Scans the input as an OGRE material script and as a particle script.
#include "check_scan.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  assetc::test::CheckScan(assetc::builders::ScanOgreScript, data, size);
  assetc::test::CheckScan(assetc::builders::ScanOgreParticles, data, size);
  return 0;
}
