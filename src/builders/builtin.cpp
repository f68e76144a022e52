#include "builders/builtin.h"

namespace assetc::builders {

sdk::Builders MakeBuiltinBuilders() {
  sdk::Builders builders;
  return builders;
}

}  // namespace assetc::builders
