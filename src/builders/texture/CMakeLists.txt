find_package(astcenc REQUIRED)
pkg_check_modules(SPNG REQUIRED IMPORTED_TARGET spng)
# Each shared library adds to the start of every run, so a static one is taken where there is one.
find_library(JPEG_LIBRARY NAMES libjpeg.a jpeg)
find_package(JPEG REQUIRED)
find_library(DEFLATE_LIBRARY NAMES libdeflate.a deflate REQUIRED)
find_path(DEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)

if(NOT TARGET assetc_builders_image)
  add_subdirectory(../image ../image)
endif()
assetc_library(builder_texture . assetc_builders_image astcenc::astcenc PkgConfig::SPNG JPEG::JPEG
               ${DEFLATE_LIBRARY})
target_include_directories(assetc_builder_texture SYSTEM PRIVATE ${DEFLATE_INCLUDE_DIR})
target_compile_definitions(assetc_builder_texture PRIVATE ASSETC_ASTCENC_VERSION="${astcenc_VERSION}")
# The pixel loops need the vectorizer. A fused multiply-add would round differently on the CPUs that have one.
target_compile_options(assetc_builder_texture PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3> -ffp-contract=off)
# Without this, stb_dxt spends a quarter of its time on branches that the CPU cannot predict.
target_compile_options(assetc_builder_texture PRIVATE
  $<$<AND:$<CXX_COMPILER_ID:GNU>,$<NOT:$<CONFIG:Debug>>>:-ftree-loop-if-convert>)
# For an index past a BMP's palette, stb_image would give whatever lay on the stack.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-ftrivial-auto-var-init=pattern ASSETC_CAN_FILL_LOCALS)
if(ASSETC_CAN_FILL_LOCALS)
  set_source_files_properties(decode_stb.cpp PROPERTIES COMPILE_OPTIONS -ftrivial-auto-var-init=pattern)
endif()
