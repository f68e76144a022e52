# What `cmake --install` and the Debian package hold.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/assetc)
set(runtime_folder ${CMAKE_INSTALL_DATADIR}/assetc/runtime)

# Libraries from outside the system's folders, such as a conda environment's, must still be found.
set_target_properties(assetc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS assetc assetc_sdk EXPORT assetcTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/assetc runtime/assetc TYPE INCLUDE FILES_MATCHING PATTERN *.h)
install(DIRECTORY runtime/ DESTINATION ${runtime_folder})
# In the checkout's layout, so that the links between them hold.
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC REGEX "/examples/[^/]+/(build|\\.assetc)$" EXCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)

configure_package_config_file(cmake/assetcConfig.cmake.in package/assetcConfig.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS runtime_folder)
# A game for any architecture can use the package, since it holds no compiled library.
write_basic_package_version_file(package/assetcConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(EXPORT assetcTargets NAMESPACE assetc:: DESTINATION ${package_folder})
install(FILES cmake/AssetcAddAssets.cmake ${PROJECT_BINARY_DIR}/package/assetcConfig.cmake
              ${PROJECT_BINARY_DIR}/package/assetcConfigVersion.cmake DESTINATION ${package_folder})

# Installs, as `folder`/`name`, what the tool prints when it is given the further arguments. That is done while
# installing, so that the tool is the only target to build first.
function(assetc_install_printed folder name)
  set(file ${PROJECT_BINARY_DIR}/package/${name})
  list(JOIN ARGN " " arguments)
  # An earlier install may have left the file to root.
  install(CODE "file(REMOVE [[${file}]])
    execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} [[$<TARGET_FILE:assetc>]] ${arguments}
                    OUTPUT_FILE [[${file}]] COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${folder})
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  assetc_install_printed(${CMAKE_INSTALL_MANDIR}/man1 assetc.1 manual)
  assetc_install_printed(${CMAKE_INSTALL_DATADIR}/bash-completion/completions assetc completions bash)
  assetc_install_printed(${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions _assetc completions zsh)
  assetc_install_printed(${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d assetc.fish completions fish)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The assetc project")
  set(CPACK_PACKAGE_DESCRIPTION "assetc turns a folder of game sources into packs that a device loads.
This package holds the tool, the builder SDK, the runtime and their CMake package.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libcurl4) # Loaded at run time, so the scan above misses it.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "liblz4-dev, libxxhash-dev, libzstd-dev") # For compiling the runtime.
  include(CPack)
endif()
