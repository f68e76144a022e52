# Builders link the SDK and outside libraries, and none of the tool's layers.
assetc_library(builders .)
