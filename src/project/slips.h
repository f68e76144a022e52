// Finds slips of the pen that would otherwise pass in silence, because what they say is legal.
#pragma once

#include <span>
#include <string_view>

#include "project/sources.h"

namespace assetc::tool {

// The word of `known` that `word` is a slip for: it differs only in letter case, in one letter or in the
// order of two. Far stricter than DidYouMean, since here the word may well be right and mean something else.
// Empty if there is none, or if `word` is known.
std::string_view WordMeant(std::string_view word, std::span<const std::string_view> known);

// Warns of each rule and command whose `match` matches no source.
void WarnOfIdlePatterns(const Sources& sources, Diagnostics& diagnostics);

}  // namespace assetc::tool
