# A load test of the runtime alone, for cross builds. ./dev windows runs it under Wine.
cmake_minimum_required(VERSION 3.22)
project(load_test LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(ASSETC_WARNINGS -Wall -Wextra -Wconversion -Werror)
add_subdirectory(../../runtime runtime)

add_executable(load_test load.cpp)
target_link_libraries(load_test PRIVATE assetc::asset_manager)
