cmake_minimum_required(VERSION 3.22)
project(live_reload LANGUAGES CXX)

if(NOT TARGET assetc::asset_manager)
  find_package(assetc REQUIRED)
endif()
add_executable(live_reload main.cpp)
target_link_libraries(live_reload PRIVATE assetc::asset_manager)
