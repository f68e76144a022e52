// One view of the project's files, which every platform of a run builds from.
#pragma once

#include "build/outside.h"
#include "build/source_reader.h"
#include "build/workspace.h"

namespace assetc::tool {

class Inputs {
 public:
  // Reads the sidecars, which give the sources their GUIDs and settings.
  Inputs(Workspace& workspace, const Listing& listing, Cache& cache);

  Diagnostics diagnostics;  // Of the scan and the sidecars.
  FileMemo memo;
  Sources sources;

 private:
  const Sources& WithSidecars(Workspace& workspace);

  Arena sidecars_;

 public:
  SourceReader reader;
  Outside outside;
};

}  // namespace assetc::tool
