# glslang's package names these without finding them.
find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(SPIRV-Tools-link QUIET)
find_package(glslang REQUIRED)
assetc_library(builder_shader . assetc_builders_common glslang::glslang glslang::SPIRV
               glslang::glslang-default-resource-limits)

# See prepare.cpp. The linker can redirect only the calls inside a static library.
get_target_property(glslang_type glslang::glslang TYPE)
if(glslang_type STREQUAL STATIC_LIBRARY AND glslang_VERSION_MAJOR EQUAL 12)
  set(relate _ZN7glslang17TSymbolTableLevel16relateToOperatorEPKcNS_9TOperatorE)
  set(seal _ZN7glslang17TSymbolTableLevel8readOnlyEv)
  target_compile_definitions(assetc_builder_shader PRIVATE
    ASSETC_GLSLANG_RELATE="${relate}" ASSETC_GLSLANG_SEAL="${seal}")
  target_link_options(assetc_builder_shader INTERFACE LINKER:--wrap=${relate} LINKER:--wrap=${seal})
endif()
