// Checks records that came from another machine, before anything follows their offsets.
#pragma once

#include <string_view>

#include "graph/record.h"

namespace assetc::tool {

// Whether the bytes, which are aligned to 8, are one or more whole records with nothing out of range.
bool AreSoundRecords(std::string_view bytes);

// Whether a sound record could be what a successful ProcessJob gave for this job of this source.
bool IsOutcomeOf(const Record& record, const JobRecord& declared, const Content& source);

}  // namespace assetc::tool
