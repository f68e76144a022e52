// Catch2, in either of its two major versions.
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <string_view>

// Shows both texts when it fails.
#define CHECK_CONTAINS(text, part)                            \
  do {                                                        \
    const auto whole_text = std::string(text);                \
    const auto wanted_part = std::string(part);               \
    CAPTURE(whole_text, wanted_part);                         \
    CHECK(whole_text.find(wanted_part) != std::string::npos); \
  } while (false)
