#include "builders/data/builders.h"
#include "builders/data/definition.h"

namespace assetc::builders {
namespace {

class CopyBuilder : public sdk::Builder {
 public:
  sdk::BuilderInfo Info() const override { return {"copy", "1", {"*"}, {"multiverse"}}; }
  void CreateJobs(sdk::PlanContext& context) const override {
    CheckOwnLocation(context);
    context.AddProduct({.copy_source = true});
  }
};

}  // namespace

std::unique_ptr<sdk::Builder> MakeCopyBuilder() { return std::make_unique<CopyBuilder>(); }

}  // namespace assetc::builders
