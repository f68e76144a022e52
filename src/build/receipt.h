// The note that a good build leaves of what it saw and wrote. While all of that stays as it was, the next
// build needs only the scan.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "build/outside.h"
#include "build/report.h"
#include "pack/write_build.h"

namespace assetc::tool {

class Receipt {
 public:
  // One that is absent, damaged or from an earlier boot of the machine vouches for nothing.
  Receipt(const Cache& cache, const std::string& output_folder);

  // `key` covers the tool, the config, the options and the scan.
  std::optional<PlatformReport> Redeem(const Hash& key, Outside& outside) const;
  std::vector<OutputFile> Output() const;

  // With no key it vouches only for the output.
  void Write(const std::optional<Hash>& key, const Outside& outside, const PlatformReport& report,
             const std::vector<OutputFile>& output) const;

 private:
  struct Note;

  std::string path_;
  std::string folder_;
  std::string bytes_;
};

}  // namespace assetc::tool
