pkg_check_modules(AUDIO_CODECS REQUIRED IMPORTED_TARGET sndfile soxr vorbisenc vorbis ogg libopusenc opus)
assetc_library(builder_audio . assetc_builders_common PkgConfig::AUDIO_CODECS)
