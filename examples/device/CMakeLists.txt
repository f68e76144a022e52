# Firmware for the MPS2 AN385 board that loads an mcu build from flash and from a card. ./dev device runs it.
cmake_minimum_required(VERSION 3.22)
project(device LANGUAGES C CXX ASM)

set(ASSETS "" CACHE PATH "Holds the builds mcu and generic, and the first as loose files in loose")
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

set(ASSETC_ZSTD OFF)
set(ASSETC_WARNINGS -Wall -Wextra -Wconversion -Werror)
add_subdirectory(../../runtime runtime)

# Each file of the build goes into flash, with a MemoryFile for it in the array kFlashFiles.
file(GLOB files CONFIGURE_DEPENDS ${ASSETS}/mcu/*)
list(TRANSFORM files REPLACE "(.*)/(.*)" "flash_file \"\\1\", \"\\2\"\n" OUTPUT_VARIABLE lines)
string(JOIN "" lines ${lines})
file(CONFIGURE OUTPUT flash_files.inc CONTENT "${lines}")
set_source_files_properties(board.S PROPERTIES OBJECT_DEPENDS "${files}")

add_executable(device main.cpp host.cpp board.S)
target_include_directories(device PRIVATE ${PROJECT_BINARY_DIR})
target_compile_definitions(device PRIVATE "ASSETS=\"${ASSETS}\"")
target_compile_options(device PRIVATE ${ASSETC_WARNINGS})
target_link_libraries(device PRIVATE assetc::archive)
# Nothing here defines _sbrk, so any use of the heap fails to link.
target_link_options(device PRIVATE --specs=nano.specs -nostartfiles -T${PROJECT_SOURCE_DIR}/board.ld
                    LINKER:--gc-sections LINKER:-Map=device.map)
# The C library for the M3 makes unaligned accesses of its own, which board.S turns into faults. The M0's makes none.
target_link_options(device PRIVATE -mcpu=cortex-m0)
# The loader needs the C++ library's headers, but none of its code.
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")
set_target_properties(device PROPERTIES LINKER_LANGUAGE C SUFFIX .elf LINK_DEPENDS ${PROJECT_SOURCE_DIR}/board.ld)
