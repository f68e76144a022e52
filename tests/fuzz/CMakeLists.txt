# Each NAME_fuzzer.cpp is a libFuzzer program of that name. ./dev fuzz starts it on the files in seeds/NAME, here
# and in the build folder.
set(runtime_fuzzers loader_fuzzer guid_table_fuzzer)

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE $<IF:$<IN_LIST:${name},${runtime_fuzzers}>,assetc::asset_manager,assetc_build>)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()

# The loader starts from the frozen builds, each joined into one file.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/separator "<FILE>")
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/seeds/loader)
file(GLOB tables ../data/format1/*/asset_table.bin)
foreach(table IN LISTS tables)
  cmake_path(GET table PARENT_PATH build)
  cmake_path(GET build FILENAME name)
  file(GLOB packs ${build}/*.pack)
  set(parts)
  foreach(part IN ITEMS ${table} ${build}/pack_index.bin ${packs})
    list(APPEND parts ${part} ${CMAKE_CURRENT_BINARY_DIR}/separator)
  endforeach()
  execute_process(COMMAND ${CMAKE_COMMAND} -E cat ${parts} OUTPUT_FILE ${CMAKE_CURRENT_BINARY_DIR}/seeds/loader/${name})
endforeach()
