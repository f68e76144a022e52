# What the texture, sprite and font builders share. The first of them that is compiled adds this folder.
find_path(STB_INCLUDE_DIR stb_rect_pack.h PATH_SUFFIXES stb REQUIRED)

assetc_library(builders_image . assetc_builders_data)
target_include_directories(assetc_builders_image SYSTEM PUBLIC ${STB_INCLUDE_DIR})
