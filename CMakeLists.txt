cmake_minimum_required(VERSION 3.22)
project(assetc VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "A game-asset compiler")

option(ASSETC_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ASSETC_WERROR "Make compiler warnings errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(ASSETC_WARNINGS -Wall -Wextra -Wconversion $<$<BOOL:${ASSETC_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  # GCC 12 sees overlapping copies inside std::string where there are none.
  list(APPEND ASSETC_WARNINGS -Wno-restrict)
endif()

add_subdirectory(runtime)
add_subdirectory(src)
if(ASSETC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
