# conda-forge's current compiler and libraries, unpinned on purpose. ./dev conda builds and tests with them.
name: assetc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  # The tool
  - cli11
  - fmt
  - libcurl
  - libseccomp
  - libutf8proc
  - lz4-c
  - msgpack-c
  - msgpack-cxx
  - pugixml
  - simdjson
  - tomlplusplus
  - xxhash
  - zstd
  # The mesh, shader and audio builders. The conda preset leaves out those that need stb, spng or astcenc.
  - glslang
  - libogg
  - libopus
  - libopusenc
  - libsndfile
  - libvorbis
  - meshoptimizer
  - soxr
  - spirv-tools
  # The tests
  - catch2
