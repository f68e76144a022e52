// libcurl, loaded on first use. With all that it depends on, it takes longer to load than a small build
// takes.
#pragma once

#include <curl/curl.h>
#include <dlfcn.h>

#include <string>

#include "cache/remote.h"

namespace assetc::tool {

class CurlLibrary {
  void* const handle_ = dlopen("libcurl.so.4", RTLD_LAZY | RTLD_LOCAL);

  void* Symbol(const char* name) const {
    void* const symbol = handle_ != nullptr ? dlsym(handle_, name) : nullptr;
    if (symbol == nullptr)
      throw RemoteTrouble(std::string("needs libcurl 7.66 or later: ") + dlerror(), false);
    return symbol;
  }

  CurlLibrary() { global_init(CURL_GLOBAL_DEFAULT); }

 public:
  static const CurlLibrary& Get() {
    static const CurlLibrary kLibrary;
    return kLibrary;
  }

#define ASSETC_CURL(name) \
  decltype(&curl_##name) const name = reinterpret_cast<decltype(&curl_##name)>(Symbol("curl_" #name))
  ASSETC_CURL(global_init);
  ASSETC_CURL(easy_init);
  ASSETC_CURL(easy_cleanup);
  ASSETC_CURL(easy_reset);
  ASSETC_CURL(easy_setopt);
  ASSETC_CURL(easy_getinfo);
  ASSETC_CURL(easy_strerror);
  ASSETC_CURL(multi_init);
  ASSETC_CURL(multi_cleanup);
  ASSETC_CURL(multi_setopt);
  ASSETC_CURL(multi_add_handle);
  ASSETC_CURL(multi_remove_handle);
  ASSETC_CURL(multi_perform);
  ASSETC_CURL(multi_poll);
  ASSETC_CURL(multi_info_read);
  ASSETC_CURL(slist_append);
  ASSETC_CURL(slist_free_all);
#undef ASSETC_CURL
};

}  // namespace assetc::tool
