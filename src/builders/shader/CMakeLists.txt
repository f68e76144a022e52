# glslang's package names these without finding them.
find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(SPIRV-Tools-link QUIET)
find_package(glslang REQUIRED)
assetc_library(builder_shader . assetc_builders_common glslang::glslang glslang::SPIRV
               glslang::glslang-default-resource-limits)
