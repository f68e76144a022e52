# Builders link the SDK and outside libraries, and none of the tool's layers.
find_package(Iconv REQUIRED)
pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET msgpack-c msgpack)

assetc_library(builders .)
assetc_library(builders_common common Iconv::Iconv PkgConfig::UTF8PROC pugixml::pugixml)
assetc_library(builders_scan scan assetc_builders_common simdjson::simdjson)
assetc_library(builders_data data assetc_builders_scan PkgConfig::MSGPACK simdjson::simdjson)
assetc_library(builders_command command)
target_link_libraries(assetc_builders PUBLIC assetc_builders_command assetc_builders_common assetc_builders_data)

# A media builder is the option ASSETC_BUILDER_NAME, a macro of that name for builtin.cpp, and the folder NAME,
# whose CMakeLists.txt finds its libraries and makes assetc_builder_NAME. See common/media.h.
function(assetc_media_builder name)
  string(TOUPPER "ASSETC_BUILDER_${name}" option)
  option(${option} "Compile the ${name} builder" ON)
  if(${option})
    add_subdirectory(${name})
    target_link_libraries(assetc_builders PUBLIC assetc_builder_${name})
    target_compile_definitions(assetc_builders PRIVATE ${option})
  endif()
endfunction()

assetc_media_builder(texture)
assetc_media_builder(sprite)
assetc_media_builder(font)
assetc_media_builder(mesh)
assetc_media_builder(shader)
assetc_media_builder(audio)
