# A game that builds its assets along with its code. This folder also builds alone, with an installed assetc.
cmake_minimum_required(VERSION 3.22)
project(village LANGUAGES CXX)

if(NOT TARGET assetc::archive)
  find_package(assetc REQUIRED)
endif()
find_path(MSGPACK_INCLUDE msgpack.h REQUIRED)
find_library(MSGPACK_LIBRARY NAMES msgpack-c msgpackc REQUIRED)

add_executable(village main.cpp)
target_compile_features(village PRIVATE cxx_std_20)
target_include_directories(village SYSTEM PRIVATE ${MSGPACK_INCLUDE})
target_link_libraries(village PRIVATE assetc::archive ${MSGPACK_LIBRARY})

# The build lands in village_assets/generic, beside the program.
assetc_add_assets(village STRICT)
