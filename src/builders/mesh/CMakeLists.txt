find_package(meshoptimizer REQUIRED)
assetc_library(builder_mesh . assetc_builders_scan meshoptimizer::meshoptimizer)
