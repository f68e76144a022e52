// Starts glslang, and spares it the work that it repeats while it makes its tables of built-in functions.
#pragma once

namespace assetc::builders::shader {

// Call it on the same thread before each shader is parsed.
void PrepareGlslang();

}  // namespace assetc::builders::shader
