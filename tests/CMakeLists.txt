find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  message(STATUS "Catch2 was not found, so there are no tests")
  return()
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(assetc_test_support STATIC ${support_sources})
target_include_directories(assetc_test_support PUBLIC .)
target_link_libraries(assetc_test_support PUBLIC assetc_base Catch2::Catch2)
set_source_files_properties(support/sandbox.cpp PROPERTIES COMPILE_DEFINITIONS
  "ASSETC_BINARY=\"$<TARGET_FILE:assetc>\";ASSETC_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

# This file is Catch2's own implementation, which is slow to optimize or instrument and gains from neither.
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS "-O0;-fno-sanitize=all")

set(ASSETC_TEST_FILTER "." CACHE STRING "Build only the tests whose names match this regular expression")

# Each KIND/NAME_test.cpp is the CTest test KIND_NAME, labelled KIND, and a program of that name. A unity
# build has one program, KIND_tests, for them all. The further arguments are what the programs link.
function(assetc_tests kind)
  file(GLOB sources CONFIGURE_DEPENDS ${kind}/*_test.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    string(REGEX REPLACE "(.*)_test" "${kind}_\\1" name ${stem})
    if(NOT name MATCHES "${ASSETC_TEST_FILTER}")
      continue()
    endif()
    set(program ${name})
    if(CMAKE_UNITY_BUILD)
      set(program ${kind}_tests)
    endif()
    if(NOT TARGET ${program})
      add_executable(${program})
      target_link_libraries(${program} PRIVATE assetc_test_support ${ARGN})
      # Tests spend their time in the product, so optimizing them would only slow the build.
      target_compile_options(${program} PRIVATE -O0)
    endif()
    target_sources(${program} PRIVATE ${source})
    add_test(NAME ${name} COMMAND ${program} --filenames-as-tags "[#${stem}]~[.]")
    set_tests_properties(${name} PROPERTIES
      LABELS ${kind} TIMEOUT 600 FAIL_REGULAR_EXPRESSION "No test cases matched")
    if(name MATCHES "crash|incremental")
      set_tests_properties(${name} PROPERTIES COST 100) # The longest start first.
    endif()
  endforeach()
endfunction()

assetc_tests(unit assetc::asset_manager assetc_build)
assetc_tests(cli)
add_subdirectory(media)

# The library that cli/crash_test.cpp preloads into assetc.
add_library(assetc_write_faults MODULE fault/write_faults.cpp)
target_compile_features(assetc_write_faults PRIVATE cxx_std_20)
target_compile_options(assetc_write_faults PRIVATE -fno-sanitize=all)
target_link_options(assetc_write_faults PRIVATE -fno-sanitize=all)
target_link_libraries(assetc_write_faults PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(assetc_test_support assetc_write_faults)
set_source_files_properties(cli/crash_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "ASSETC_WRITE_FAULTS=\"$<TARGET_FILE:assetc_write_faults>\"")

# The example that cli/inspect_test.cpp runs.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/struct ${PROJECT_BINARY_DIR}/examples/struct)
target_compile_options(struct_example PRIVATE -O0 ${ASSETC_WARNINGS})
set_source_files_properties(cli/inspect_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "ASSETC_STRUCT_EXAMPLE=\"$<TARGET_FILE:struct_example>\"")

# bench/suite_runtime.py installs the peers before it builds this.
add_executable(runtime_bench EXCLUDE_FROM_ALL bench/runtime_bench.cpp)
target_compile_features(runtime_bench PRIVATE cxx_std_20)
target_compile_options(runtime_bench PRIVATE ${ASSETC_WARNINGS})
target_link_libraries(runtime_bench PRIVATE assetc::asset_manager zip lmdb physfs)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_subdirectory(fuzz)
endif()

add_dependencies(assetc_test_support live_reload)
set_source_files_properties(cli/watch_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "ASSETC_LIVE_RELOAD=\"$<TARGET_FILE:live_reload>\"")

# The plugin that the tests of the SDK load.
add_library(assetc_probe MODULE plugin/probe.cpp)
target_link_libraries(assetc_probe PRIVATE assetc::sdk)
target_compile_options(assetc_probe PRIVATE -O0)
add_dependencies(assetc_test_support assetc_probe)
target_compile_definitions(assetc_test_support INTERFACE
  "ASSETC_PROBE=\"$<TARGET_FILE:assetc_probe>\"" "ASSETC_CXX=\"${CMAKE_CXX_COMPILER}\"")
add_subdirectory(sharing)

# The wrapper under which cli/commands_test.cpp runs assetc.
add_executable(assetc_forbid_call fault/forbid_call.cpp)
target_include_directories(assetc_forbid_call PRIVATE ${SECCOMP_INCLUDE_DIRS})
target_link_libraries(assetc_forbid_call PRIVATE assetc_base)
add_dependencies(assetc_test_support assetc_forbid_call)
set_property(SOURCE cli/commands_test.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  "ASSETC_FORBID_CALL=\"$<TARGET_FILE:assetc_forbid_call>\"")
