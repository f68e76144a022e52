// Scans the input as FrameXML or an imageset.
#include "check_scan.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  assetc::test::CheckScan(assetc::builders::ScanInterfaceXml, data, size);
  return 0;
}
