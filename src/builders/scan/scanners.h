// Finds what a file of another tool's format refers to. Each scanner is a function from bytes to references,
// takes any bytes, and finds nothing in another engine's file of the same extension.
#pragma once

#include <assetc/builder.h>

#include <string_view>
#include <vector>

#include "builders/common/text.h"

namespace assetc::builders {

struct Scan {
  std::vector<sdk::Reference> references;
  std::vector<sdk::Symbol> symbols;
  std::vector<Fault> faults;  // Damage that may hide references.
};

// .material and .program
Scan ScanOgreScript(std::string_view bytes);
// .particle, whose older syntax opens a system with its name alone.
Scan ScanOgreParticles(std::string_view bytes);
Scan ScanOgreMesh(std::string_view bytes);

// Multiverse's FrameXML and imagesets.
Scan ScanInterfaceXml(std::string_view bytes);

// .gltf and .glb. Of a .glb, the first GlbScanSize bytes are enough.
Scan ScanGltf(std::string_view bytes);
Scan ScanObj(std::string_view bytes);
Scan ScanMtl(std::string_view bytes);

// How much of a file that starts with `head` its scanner needs: 0 if the file is not of that format.
uint64_t OgreMeshScanSize(std::string_view head);
uint64_t InterfaceXmlScanSize(std::string_view head);
uint64_t GlbScanSize(std::string_view head);
uint64_t TextScanSize(std::string_view head);

inline constexpr uint64_t kScanWholeFile = UINT64_MAX;

// The mesh builder reads these formats too, and shares the rest.

// The magic, version and length of a GLB, then the length and type of its JSON.
inline constexpr size_t kGlbJsonOffset = 20;
// Removes the first word from a trimmed line and returns it.
std::string_view TakeWavefrontWord(std::string_view& line);

}  // namespace assetc::builders
