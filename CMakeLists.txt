cmake_minimum_required(VERSION 3.22)
project(assetc VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "A game-asset compiler")

option(ASSETC_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ASSETC_INSTALL "Add the install rules and the Debian package" ${PROJECT_IS_TOP_LEVEL})
option(ASSETC_WERROR "Make compiler warnings errors" OFF)
set(ASSETC_EXECUTABLE "" CACHE FILEPATH "An assetc to run in place of compiling one")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(ASSETC_WARNINGS -Wall -Wextra -Wconversion $<$<BOOL:${ASSETC_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  # GCC 12 sees overlapping copies inside std::string where there are none.
  list(APPEND ASSETC_WARNINGS -Wno-restrict)
endif()

include(cmake/AssetcAddAssets.cmake)
add_subdirectory(runtime)

add_library(assetc_sdk INTERFACE)
add_library(assetc::sdk ALIAS assetc_sdk)
target_include_directories(assetc_sdk INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(assetc_sdk INTERFACE cxx_std_20)
set_target_properties(assetc_sdk PROPERTIES EXPORT_NAME sdk)

# A game that is cross-compiled could not run the tool that it built. One that has a tool needs no second.
if(ASSETC_EXECUTABLE OR (CMAKE_CROSSCOMPILING AND NOT PROJECT_IS_TOP_LEVEL))
  return()
endif()

# Most of the time to compile a file goes to the standard headers, so each library is one translation unit.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_subdirectory(src)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples/village EXCLUDE_FROM_ALL)
  target_compile_options(village PRIVATE ${ASSETC_WARNINGS})
  add_subdirectory(examples/live_reload EXCLUDE_FROM_ALL)
  target_compile_options(live_reload PRIVATE ${ASSETC_WARNINGS})
endif()
if(ASSETC_INSTALL)
  include(cmake/Install.cmake)
endif()
if(ASSETC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
