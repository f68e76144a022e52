# The tests that need no server. ./dev servers runs the others.
find_program(ASSETC_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

if(sharing_folder_cache MATCHES "${ASSETC_TEST_FILTER}")
  add_test(NAME sharing_folder_cache COMMAND ${ASSETC_TEST_PYTHON} -B -m unittest folder_test shard_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(sharing_folder_cache PROPERTIES LABELS sharing TIMEOUT 600
    ENVIRONMENT "ASSETC=$<TARGET_FILE:assetc>;ASSETC_PROBE=$<TARGET_FILE:assetc_probe>")
endif()
