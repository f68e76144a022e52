// The scopes of the symbols that one built-in builder declares and another refers to.
#pragma once

namespace assetc::builders {

// Declared by definitions.
inline constexpr const char* kPrimaryFileScope = "primary file";
inline constexpr const char* kDefinitionTypeScope = "definition type";

// Declared by OGRE scripts.
inline constexpr const char* kMaterialScope = "material";
inline constexpr const char* kParticleSystemScope = "particle system";
inline constexpr const char* kProgramScope = "GPU program";

}  // namespace assetc::builders
