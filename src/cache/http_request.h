// One transfer at a time on a libcurl handle: its options, its callbacks, and what its answer means.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <utility>

#include "cache/curl_library.h"

namespace assetc::tool {

class HttpRequest {
 public:
  HttpRequest(const RemoteAddress& address, CURLM* multi);
  HttpRequest(const HttpRequest&) = delete;
  HttpRequest& operator=(const HttpRequest&) = delete;
  ~HttpRequest();

  static HttpRequest& Of(CURL* easy);

  // False if the transfer has ended already.
  bool Start(Transfer& transfer);
  // False if it goes on, at the place that it was redirected to.
  bool Finish(CURLcode code);

  const Transfer& GetTransfer() const { return *transfer_; }
  // The bytes moved since the last call.
  uint64_t TakeProgress() { return std::exchange(progress_, 0); }

 private:
  static size_t OnData(char* data, size_t size, size_t count, void* self);
  static size_t OnBodyWanted(char* buffer, size_t size, size_t count, void* self);
  static int OnSeek(void* self, curl_off_t offset, int origin);

  void Send(const std::string& url);
  long Status() const;
  void Redirect();
  Transfer::End Judge(CURLcode code, std::string& fault) const;

  const CurlLibrary& curl_ = CurlLibrary::Get();
  const RemoteAddress& address_;
  CURLM* const multi_;
  CURL* const easy_ = curl_.easy_init();
  curl_slist* headers_ = nullptr;

  Transfer* transfer_ = nullptr;
  std::optional<Transfer::Body> body_;
  std::string url_;
  int redirects_ = 0;
  uint64_t offset_ = 0;  // In the body.
  uint64_t received_ = 0;
  uint64_t progress_ = 0;
  std::exception_ptr thrown_;
};

}  // namespace assetc::tool
