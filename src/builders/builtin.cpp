#include "builders/builtin.h"

#include "builders/data/builders.h"
#include "builders/scan/builders.h"

namespace assetc::builders {

sdk::Builders MakeBuiltinBuilders() {
  sdk::Builders builders;
  builders.push_back(MakeDataBuilder());
  builders.push_back(MakeDefinitionBuilder());
  builders.push_back(MakeListBuilder());
  AddScanners(builders);
  builders.push_back(MakeCopyBuilder());
  return builders;
}

}  // namespace assetc::builders
