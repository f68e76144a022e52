# Sheets and atlases are textures too, so this needs the texture builder's code even where that is off.
if(NOT TARGET assetc_builder_texture)
  add_subdirectory(../texture ../texture)
endif()
assetc_library(builder_sprite . assetc_builder_texture)
