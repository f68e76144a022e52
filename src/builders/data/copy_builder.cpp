#include "builders/data/builders.h"

namespace assetc::builders {
namespace {

class CopyBuilder : public sdk::Builder {
 public:
  sdk::BuilderInfo Info() const override { return {"copy", "1", {"*"}}; }
  void CreateJobs(sdk::PlanContext& context) const override { context.AddProduct({.copy_source = true}); }
};

}  // namespace

std::unique_ptr<sdk::Builder> MakeCopyBuilder() { return std::make_unique<CopyBuilder>(); }

}  // namespace assetc::builders
