#include "cache/http_request.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "base/text.h"

namespace assetc::tool {
namespace {

constexpr int kMaxRedirects = 4;
constexpr uint64_t kMaxErrorPageBytes = uint64_t{1} << 20;

}  // namespace

HttpRequest::HttpRequest(const RemoteAddress& address, CURLM* multi) : address_(address), multi_(multi) {
  if (easy_ == nullptr) throw std::bad_alloc();
  headers_ = curl_.slist_append(nullptr, "Expect:");  // Saves a round trip on each PUT.
  if (!address.token.empty())
    headers_ = curl_.slist_append(headers_, ("Authorization: Bearer " + address.token).c_str());
}

HttpRequest::~HttpRequest() {
  curl_.multi_remove_handle(multi_, easy_);
  curl_.easy_cleanup(easy_);
  curl_.slist_free_all(headers_);
}

HttpRequest& HttpRequest::Of(CURL* easy) {
  char* self = nullptr;
  CurlLibrary::Get().easy_getinfo(easy, CURLINFO_PRIVATE, &self);
  return *reinterpret_cast<HttpRequest*>(self);
}

bool HttpRequest::Start(Transfer& transfer) {
  transfer_ = &transfer;
  redirects_ = 0;
  if (transfer.verb == Transfer::Verb::kPut && !(body_ = transfer.open())) {
    transfer.done(Transfer::End::kAbsent, "");
    return false;
  }
  Send(address_.base + transfer.name + address_.query);
  return true;
}

void HttpRequest::Send(const std::string& url) {
  const auto set = [&](CURLoption option, auto value) { curl_.easy_setopt(easy_, option, value); };
  curl_.easy_reset(easy_);
  url_ = url;
  offset_ = received_ = 0;
  set(CURLOPT_URL, url_.c_str());
  set(CURLOPT_PRIVATE, this);
  set(CURLOPT_USERAGENT, "assetc");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_BUFFERSIZE, 128L << 10);
  set(CURLOPT_WRITEFUNCTION, &OnData);
  set(CURLOPT_WRITEDATA, this);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
  set(CURLOPT_QUICK_EXIT, 1L);  // Giving up must not wait for a name server.
#endif
  if (const char* authorities = std::getenv("SSL_CERT_FILE");
      authorities != nullptr && *authorities != '\0') {
    set(CURLOPT_CAINFO, authorities);
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));  // Debian's libcurl has a default folder too.
  }
  // libcurl would repeat the credentials on a redirect within the host, so it follows none by itself.
  if (redirects_ == 0) set(CURLOPT_HTTPHEADER, headers_);
  if (redirects_ == 0 && !address_.login.empty()) set(CURLOPT_USERPWD, address_.login.c_str());
  if (transfer_->verb == Transfer::Verb::kHead) set(CURLOPT_NOBODY, 1L);
  if (transfer_->verb == Transfer::Verb::kPut) {
    set(CURLOPT_UPLOAD, 1L);
    set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(body_->Size()));
    set(CURLOPT_READFUNCTION, &OnBodyWanted);
    set(CURLOPT_READDATA, this);
    set(CURLOPT_SEEKFUNCTION, &OnSeek);
    set(CURLOPT_SEEKDATA, this);
  }
  if (curl_.multi_add_handle(multi_, easy_) != CURLM_OK) throw std::bad_alloc();
}

long HttpRequest::Status() const {
  long status = 0;
  curl_.easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

size_t HttpRequest::OnData(char* data, size_t size, size_t count, void* self) {
  HttpRequest& request = *static_cast<HttpRequest*>(self);
  const bool wanted = request.transfer_->verb == Transfer::Verb::kGet && request.Status() == 200;
  request.received_ += size * count;
  if (request.received_ > (wanted ? request.transfer_->max_size : kMaxErrorPageBytes)) return 0;
  if (!wanted) return size * count;
  request.progress_ += size * count;
  try {
    request.transfer_->sink({data, size * count});
  } catch (...) {
    request.thrown_ = std::current_exception();
    return 0;
  }
  return size * count;
}

size_t HttpRequest::OnBodyWanted(char* buffer, size_t size, size_t count, void* self) {
  HttpRequest& request = *static_cast<HttpRequest*>(self);
  const Transfer::Body& body = *request.body_;
  try {
    const size_t given = body.file ? body.file->ReadAt(request.offset_, buffer, size * count)
                                   : body.bytes.copy(buffer, size * count,
                                                     std::min<size_t>(request.offset_, body.bytes.size()));
    request.offset_ += given;
    request.progress_ += given;
    return given;
  } catch (...) {
    request.thrown_ = std::current_exception();
    return CURL_READFUNC_ABORT;
  }
}

// libcurl starts over if the server had closed a connection that it reused.
int HttpRequest::OnSeek(void* self, curl_off_t offset, int /*origin*/) {
  static_cast<HttpRequest*>(self)->offset_ = static_cast<uint64_t>(offset);
  return CURL_SEEKFUNC_OK;
}

void HttpRequest::Redirect() {
  const char* place = nullptr;
  curl_.easy_getinfo(easy_, CURLINFO_REDIRECT_URL, &place);
  if (place == nullptr)
    throw RemoteTrouble(fmt::format("answered with HTTP {} and no place to go", Status()), false);
  const std::string url = place;
  const std::string start = FoldCase(url.substr(0, 8));
  const bool allowed =
      start == "https://" || (start.starts_with("http://") && EqualFolded(url_.substr(0, 7), "http://"));
  if (transfer_->verb == Transfer::Verb::kPut)
    throw RemoteTrouble("redirects uploads; give its final URL", true);
  if (!allowed) throw RemoteTrouble("redirects to a URL that is less secure", false);
  if (++redirects_ > kMaxRedirects) throw RemoteTrouble("redirects without end", false);
  Send(url);
}

Transfer::End HttpRequest::Judge(CURLcode code, std::string& fault) const {
  const long status = Status();
  const bool put = transfer_->verb == Transfer::Verb::kPut;
  // For HTTPS. libcurl calls a refused tunnel a failure to receive.
  long tunnel = 0;
  curl_.easy_getinfo(easy_, CURLINFO_HTTP_CONNECTCODE, &tunnel);
  if (tunnel >= 300 || status == 407) {
    throw RemoteTrouble(
        fmt::format("is refused by the proxy with HTTP {}; check http_proxy, https_proxy and no_proxy",
                    tunnel >= 300 ? tunnel : status),
        false);
  }
  if (!put && (status == 404 || status == 410)) return Transfer::End::kAbsent;
  // A server need not know HEAD.
  if (transfer_->verb == Transfer::Verb::kHead && status >= 400) return Transfer::End::kAbsent;
  if (status >= 400) {
    fault = fmt::format("answered {} with HTTP {}", put ? "an upload" : "a request", status);
    if (status == 401 || status == 403) fault += "; check ASSETC_REMOTE_TOKEN";
    if (status == 403 && !put) fault += ", and that an absent file gives 404";
    if (status >= 500 || status == 408 || status == 413 || status == 429) return Transfer::End::kFailed;
    throw RemoteTrouble(fault, put);
  }
  switch (code) {
    case CURLE_OK:
      return Transfer::End::kDone;
    case CURLE_WRITE_ERROR:
      fault = "holds damaged data";
      return Transfer::End::kFailed;
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
      fault = "broke off a transfer";
      return Transfer::End::kFailed;
    default:
      throw RemoteTrouble(fmt::format("cannot be reached ({})", curl_.easy_strerror(code)), false);
  }
}

bool HttpRequest::Finish(CURLcode code) {
  curl_.multi_remove_handle(multi_, easy_);
  if (thrown_) std::rethrow_exception(thrown_);
  if (Status() / 100 == 3) {
    Redirect();
    return false;
  }
  body_.reset();
  std::string fault;
  const Transfer::End end = Judge(code, fault);
  transfer_->done(end, fault);
  return true;
}

}  // namespace assetc::tool
