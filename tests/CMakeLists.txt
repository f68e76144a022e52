find_package(Catch2 REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(assetc_test_support STATIC ${support_sources})
target_include_directories(assetc_test_support PUBLIC .)
target_link_libraries(assetc_test_support PUBLIC assetc_base Catch2::Catch2)
set_source_files_properties(support/sandbox.cpp PROPERTIES COMPILE_DEFINITIONS
  "ASSETC_BINARY=\"$<TARGET_FILE:assetc>\";ASSETC_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

# Each KIND/NAME_test.cpp is the program and the CTest test KIND_NAME, labelled KIND.
function(assetc_tests kind)
  file(GLOB sources CONFIGURE_DEPENDS ${kind}/*_test.cpp)
  foreach(source IN LISTS sources)
    string(REGEX REPLACE ".*/(.*)_test\\.cpp" "${kind}_\\1" name ${source})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE assetc_test_support ${ARGN})
    # Tests spend their time in the product, so optimizing them would only slow the build.
    target_compile_options(${name} PRIVATE -O0)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS ${kind} TIMEOUT 600)
  endforeach()
endfunction()

assetc_tests(unit assetc_build)
assetc_tests(cli)
