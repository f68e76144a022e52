// A source that is valid, but that a builder cannot convert without losing something.
#pragma once

#include <stdexcept>
#include <string>

namespace assetc::builders {

// The builder that catches this ships the source as it is, with what() as the warning.
class OutOfReach : public std::runtime_error {
 public:
  explicit OutOfReach(const std::string& reason) : std::runtime_error("copied as it is: " + reason) {}
};

}  // namespace assetc::builders
