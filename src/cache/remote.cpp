#include "cache/remote.h"

#include <algorithm>

#include "base/text.h"

namespace assetc::tool {

RemoteAddress RemoteAddress::Parse(std::string_view url, std::string_view token) {
  url = Trim(url);
  RemoteAddress address;
  const size_t mark = url.find("://");
  const std::string scheme = mark == std::string_view::npos ? "" : FoldCase(url.substr(0, mark));
  std::string_view rest = url.substr(scheme.empty() ? 0 : mark + 3);
  if (scheme == "file") {
    if (rest.starts_with("localhost/")) rest.remove_prefix(9);
    if (!rest.starts_with('/'))
      throw UsageError("a file:// URL takes an absolute path, as in file:///mnt/cache");
    address.shown = url;
    address.folder = sdk::PercentDecoded(rest);
    return address;
  }
  if (scheme != "http" && scheme != "https") {
    throw UsageError("the shared cache's URL must start with https://, http:// or, for a folder, file://");
  }
  if (const size_t at = rest.substr(0, rest.find_first_of("/?#")).rfind('@'); at != std::string_view::npos) {
    address.login = sdk::PercentDecoded(rest.substr(0, at));
    rest.remove_prefix(at + 1);
  }
  // A password with a bare /, ? or # would otherwise pass for a host and a path, and be shown.
  if (rest.find('@') != std::string_view::npos) {
    throw UsageError(
        "in the shared cache's URL, write an @ after the host as %40, and a /, ? or # of the password as "
        "%2F, %3F or %23");
  }
  rest = rest.substr(0, rest.find('#'));
  address.query = rest.substr(std::min(rest.find('?'), rest.size()));
  rest.remove_suffix(address.query.size());
  if (rest.empty() || rest[0] == '/') throw UsageError("the shared cache's URL has no host");
  address.shown = scheme + "://" + std::string(rest);
  address.base = address.shown + (rest.ends_with('/') ? "" : "/");
  address.token = Trim(token);
  if (std::ranges::any_of(address.token, [](char c) { return c < ' ' || c > '~'; })) {
    throw UsageError("ASSETC_REMOTE_TOKEN must be one line of ASCII");
  }
  return address;
}

}  // namespace assetc::tool
