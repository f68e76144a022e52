# Each NAME_test.py is the CTest test media_NAME. They are in Python for its readers of what the builders write.
# The distribution's Python is the one that sees the python3-* packages.
find_program(ASSETC_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

function(assetc_media_test name builder)
  if(ASSETC_BUILDER_${builder} AND media_${name} MATCHES "${ASSETC_TEST_FILTER}")
    add_test(NAME media_${name} COMMAND ${ASSETC_TEST_PYTHON} -B -m unittest ${name}_test
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(media_${name} PROPERTIES
      LABELS media TIMEOUT 600 ENVIRONMENT ASSETC=$<TARGET_FILE:assetc>)
  endif()
endfunction()

assetc_media_test(decode TEXTURE)
assetc_media_test(texture TEXTURE)
assetc_media_test(sprite SPRITE)
assetc_media_test(font FONT)
assetc_media_test(mesh MESH)
assetc_media_test(shader SHADER)
assetc_media_test(audio AUDIO)

# The tool as it is with every media builder off: builtin.cpp, compiled without their macros, comes first.
if(media_missing MATCHES "${ASSETC_TEST_FILTER}")
  add_executable(assetc_without_media $<TARGET_OBJECTS:assetc> ${PROJECT_SOURCE_DIR}/src/builders/builtin.cpp)
  target_link_libraries(assetc_without_media PRIVATE assetc_cli)
  add_test(NAME media_missing COMMAND ${ASSETC_TEST_PYTHON} -B -m unittest missing_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(media_missing PROPERTIES
    LABELS media TIMEOUT 600 ENVIRONMENT ASSETC=$<TARGET_FILE:assetc_without_media>)
endif()
