// The one entry point of a shared module that adds builders:
//
//   ASSETC_PLUGIN(builders) { builders.push_back(std::make_unique<MyBuilder>()); }
#pragma once

#include <assetc/builder.h>

#include <cstdint>

namespace assetc::sdk {

// It rises with every change to the types and virtual calls of these headers.
inline constexpr uint32_t kSdkVersion = 1;

// Strings and vectors cross between the tool and a module, so both must lay them out alike.
inline constexpr const char* kStandardLibrary =
#if defined(_LIBCPP_VERSION)
    "libc++";
#elif defined(_GLIBCXX_DEBUG)
    "libstdc++ in debug mode";
#elif _GLIBCXX_USE_CXX11_ABI
    "libstdc++";
#else
    "libstdc++ with its old ABI";
#endif

// Every version of the SDK starts with the first member.
struct PluginEntry {
  uint32_t sdk_version;
  const char* standard_library;
  void (*add_builders)(Builders&);
};

}  // namespace assetc::sdk

#define ASSETC_PLUGIN(builders)                                                                     \
  static void AssetcAddBuilders(::assetc::sdk::Builders&);                                          \
  extern "C" __attribute__((visibility("default"))) const ::assetc::sdk::PluginEntry assetc_plugin{ \
      ::assetc::sdk::kSdkVersion, ::assetc::sdk::kStandardLibrary, AssetcAddBuilders};              \
  static void AssetcAddBuilders(::assetc::sdk::Builders& builders)
