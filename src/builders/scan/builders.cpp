#include "builders/scan/builders.h"

#include "builders/scan/scanners.h"

namespace assetc::builders {
namespace {

class ScanningBuilder : public sdk::Builder {
 public:
  using SizeFunction = uint64_t (*)(std::string_view head);
  using ScanFunction = Scan (*)(std::string_view bytes);

  ScanningBuilder(sdk::BuilderInfo info, SizeFunction size, ScanFunction scan)
      : info_(std::move(info)), size_(size), scan_(scan) {}

  sdk::BuilderInfo Info() const override { return info_; }

  void CreateJobs(sdk::PlanContext& context) const override {
    const std::string_view head = context.SourceHead();
    if (IsUnreadableWideText(head)) {
      context.Warning({},
                      "the file is UTF-32, or UTF-16 with no byte order mark, so its references are not "
                      "found; save it as UTF-8");
      return context.Decline();
    }
    const uint64_t needed = std::min(size_(head), context.SourceSize());
    if (needed == 0) return context.Decline();
    if (needed > head.size() && context.SourceSize() > sdk::kMaxTextBytes) {
      context.Warning({},
                      "the file is larger than the limit of 1 GiB for finding references, so it has none");
      return context.Decline();
    }
    Scan scan = scan_(needed <= head.size() ? head : context.Source());
    for (Fault& fault : scan.faults) context.Warning(fault.position, std::move(fault.message));
    context.AddProduct(
        {.symbols = std::move(scan.symbols), .references = std::move(scan.references), .copy_source = true});
  }

 private:
  // Whether it would have references if it were not for the zeros in its encoding.
  bool IsUnreadableWideText(std::string_view head) const {
    const bool utf32 = head.substr(0, 4) == std::string_view("\xff\xfe\0\0", 4);
    if (std::ranges::count(head.substr(0, 16), '\0') < 7 || (HasUtf16Bom(head) && !utf32)) return false;
    std::string narrow;
    std::ranges::copy_if(head, std::back_inserter(narrow), [](char c) { return c != 0 && (c & 0x80) == 0; });
    return size_(narrow) != 0 && !scan_(narrow).references.empty();
  }

  sdk::BuilderInfo info_;
  SizeFunction size_;
  ScanFunction scan_;
};

}  // namespace

uint64_t TextScanSize(std::string_view head) {
  const bool binary = head.substr(0, 64).find('\0') != std::string_view::npos && !HasUtf16Bom(head);
  return binary ? 0 : kScanWholeFile;
}

void AddScanners(sdk::Builders& builders) {
  const auto add = [&](sdk::BuilderInfo info, auto size, auto scan) {
    builders.push_back(std::make_unique<ScanningBuilder>(std::move(info), size, scan));
  };
  add({"ogre-script", "1", {"*.material", "*.program"}}, TextScanSize, ScanOgreScript);
  add({"ogre-particles", "1", {"*.particle"}}, TextScanSize, ScanOgreParticles);
  add({"ogre-mesh", "1", {"*.mesh"}}, OgreMeshScanSize, ScanOgreMesh);
  add({"interface-xml", "1", {"*.xml", "*.imageset"}}, InterfaceXmlScanSize, ScanInterfaceXml);
  add({"gltf", "1", {"*.gltf"}}, TextScanSize, ScanGltf);
  add({"glb", "1", {"*.glb"}}, GlbScanSize, ScanGltf);
  add({"obj", "1", {"*.obj"}}, TextScanSize, ScanObj);
  add({"mtl", "1", {"*.mtl"}}, TextScanSize, ScanMtl);
}

}  // namespace assetc::builders
