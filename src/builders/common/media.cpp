#include "builders/common/media.h"

#include <fmt/core.h>

namespace assetc::builders {
namespace {

class MissingBuilder : public sdk::Builder {
 public:
  explicit MissingBuilder(MediaKind kind) : kind_(std::move(kind)) {}

  sdk::BuilderInfo Info() const override { return kind_.Info("missing"); }

  void CreateJobs(sdk::PlanContext& context) const override {
    if (!kind_.needed(context)) {
      context.Decline();
      return;
    }
    context.Error({},
                  fmt::format("the {} preset needs the {} builder for this file, and this assetc was "
                              "compiled without it; configure assetc with -D{}=ON, or ship the file as it "
                              "is with a rule that sets builder = \"copy\"",
                              context.Preset(), kind_.name, kind_.option));
  }

 private:
  MediaKind kind_;
};

}  // namespace

bool PresetConvertsMedia(sdk::Context& context) { return context.Preset() != "generic"; }

std::unique_ptr<sdk::Builder> MakeMissingBuilder(MediaKind kind) {
  return std::make_unique<MissingBuilder>(std::move(kind));
}

}  // namespace assetc::builders
