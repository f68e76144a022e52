find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  # Its fmt/core.h gives fmt::format only on request.
  set(fmt_definitions FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(pugixml REQUIRED)
find_package(simdjson REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(LZ4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp>=2.5)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

# msgpack's C++ headers. Their CMake package has had three names, and Debian's asks for Boost.
find_path(MSGPACK_CXX_INCLUDE msgpack.hpp REQUIRED)
add_library(assetc_msgpack_cxx INTERFACE)
target_include_directories(assetc_msgpack_cxx SYSTEM INTERFACE ${MSGPACK_CXX_INCLUDE})
target_compile_definitions(assetc_msgpack_cxx INTERFACE MSGPACK_NO_BOOST)

# One static library, assetc_NAME, from the sources directly in FOLDER. The further arguments are what it links.
function(assetc_library name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(assetc_${name} STATIC ${sources})
  target_include_directories(assetc_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(assetc_${name} PUBLIC ${fmt_definitions})
  target_compile_options(assetc_${name} PRIVATE ${ASSETC_WARNINGS})
  target_link_libraries(assetc_${name} PUBLIC assetc::sdk fmt::fmt ${ARGN})
endfunction()

add_custom_target(assetc_tool_digest) # Both digests, for tools that read the sources without building them.
# Lets `source`, in `library`, include NAME.inc: a digest of the .h and .cpp files that the further arguments match.
function(assetc_digest name library source)
  list(TRANSFORM ARGN APPEND .h OUTPUT_VARIABLE headers)
  list(TRANSFORM ARGN APPEND .cpp OUTPUT_VARIABLE bodies)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${headers} ${bodies})
  add_custom_command(OUTPUT ${name}.inc
    COMMAND ${CMAKE_COMMAND} "-DSOURCES=${files}" -DOUTPUT=${name}.inc -P ${CMAKE_CURRENT_SOURCE_DIR}/tool_digest.cmake
    DEPENDS ${files} tool_digest.cmake VERBATIM)
  add_custom_target(assetc_${name}_inc DEPENDS ${name}.inc)
  add_dependencies(${library} assetc_${name}_inc)
  add_dependencies(assetc_tool_digest assetc_${name}_inc)
  set_source_files_properties(${source} PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

assetc_library(base base assetc::archive Threads::Threads PkgConfig::SECCOMP PkgConfig::UTF8PROC
               PkgConfig::XXHASH simdjson::simdjson)
include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES PkgConfig::XXHASH)
check_symbol_exists(XXH3_128bits_dispatch xxh_x86dispatch.h ASSETC_XXHASH_DISPATCH)
unset(CMAKE_REQUIRED_LIBRARIES)
if(ASSETC_XXHASH_DISPATCH)
  set_source_files_properties(base/hash.cpp PROPERTIES COMPILE_DEFINITIONS ASSETC_XXHASH_DISPATCH)
endif()
assetc_library(project project assetc_base tomlplusplus::tomlplusplus)
assetc_library(graph graph assetc_project)
add_subdirectory(builders)
assetc_library(cache cache assetc_graph PkgConfig::ZSTD ${CMAKE_DL_LIBS})
# Only its headers: cache/curl_library.h loads it when a build needs it.
find_package(CURL 7.66 REQUIRED)
target_include_directories(assetc_cache SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
assetc_library(pack pack assetc_base PkgConfig::ZSTD PkgConfig::LZ4)
# Only the code that wrote a pack may reuse it.
assetc_digest(writer_digest assetc_pack pack/seal.cpp ../runtime/assetc/archive base/* pack/*)
assetc_library(build build assetc_cache assetc_pack assetc_builders ${CMAKE_DL_LIBS})
# Every cache key holds a digest of the code that shapes results, so a change to assetc itself is never stale.
assetc_digest(tool_digest assetc_build build/tool_digest.cpp
              ../include/* base/* project/* graph/* builders/* cache/* build/*)
assetc_library(report report assetc_graph assetc_pack)
include(report/embed_page.cmake)
target_include_directories(assetc_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
assetc_library(cli cli assetc_build assetc_report assetc_msgpack_cxx)

add_executable(assetc cli/main.cpp)
add_executable(assetc::assetc ALIAS assetc)
target_link_libraries(assetc PRIVATE assetc_cli CLI11::CLI11)
target_compile_options(assetc PRIVATE ${ASSETC_WARNINGS})
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_DEFINITIONS ASSETC_VERSION="${PROJECT_VERSION}")
set_target_properties(assetc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
