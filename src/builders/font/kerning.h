// The kerning between characters, found by shaping each pair with HarfBuzz. FreeType reads only the old
// `kern` table, which most current fonts leave out in favour of GPOS.
#pragma once

#include <assetc/builder.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace assetc::builders {

struct KerningPair {
  char32_t left = 0;
  char32_t right = 0;
  double ems = 0;  // Added to the advance of `left`.
};

// In the order of `codes`, by the left character and then the right. Only for text that runs left to right.
std::vector<KerningPair> FindKerning(sdk::JobContext& context, std::string_view file,
                                     std::span<const char32_t> codes);

std::string HarfBuzzVersion();

}  // namespace assetc::builders
