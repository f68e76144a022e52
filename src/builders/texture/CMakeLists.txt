find_package(astcenc REQUIRED)
pkg_check_modules(SPNG REQUIRED IMPORTED_TARGET spng)
# Each shared library adds to the start of every run, so a static one is taken where there is one.
find_library(JPEG_LIBRARY NAMES libjpeg.a jpeg)
find_package(JPEG REQUIRED)

if(NOT TARGET assetc_builders_image)
  add_subdirectory(../image ../image)
endif()
assetc_library(builder_texture . assetc_builders_image astcenc::astcenc PkgConfig::SPNG JPEG::JPEG)
target_compile_definitions(assetc_builder_texture PRIVATE ASSETC_ASTCENC_VERSION="${astcenc_VERSION}")
# The pixel loops need the vectorizer. A fused multiply-add would round differently on the CPUs that have one.
target_compile_options(assetc_builder_texture PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3> -ffp-contract=off)
