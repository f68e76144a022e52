find_package(Freetype REQUIRED)
pkg_check_modules(HARFBUZZ REQUIRED IMPORTED_TARGET harfbuzz)

if(NOT TARGET assetc_builders_image)
  add_subdirectory(../image ../image)
endif()
assetc_library(builder_font . assetc_builders_image Freetype::Freetype PkgConfig::HARFBUZZ)
