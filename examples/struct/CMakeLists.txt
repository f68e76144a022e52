cmake_minimum_required(VERSION 3.22)
project(struct_example LANGUAGES CXX)

if(NOT TARGET assetc::asset_manager)
  find_package(assetc REQUIRED)
endif()
find_path(MSGPACK_CXX_INCLUDE msgpack.hpp REQUIRED)

add_executable(struct_example main.cpp)
target_compile_definitions(struct_example PRIVATE MSGPACK_NO_BOOST)
target_include_directories(struct_example SYSTEM PRIVATE ${MSGPACK_CXX_INCLUDE})
target_link_libraries(struct_example PRIVATE assetc::asset_manager)
