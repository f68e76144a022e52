#include "cache/remote.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include "base/text.h"
#include "project/not_sources.h"

namespace assetc::tool {
namespace {

class FolderRemote : public Remote {
 public:
  FolderRemote(std::string folder, bool create) : folder_(std::move(folder)), create_(create) {}

  void Run(std::span<Transfer> transfers) override {
    // Not its parents: if they are absent, a share is not mounted.
    if (create_) mkdir(folder_.c_str(), 0777);
    if (!IsFolder(folder_)) throw RemoteTrouble("is not a folder", false);
    // So that it does not ship if it lies among the sources. A folder with other files is not ours to mark.
    const bool puts = std::ranges::count(transfers, Transfer::Verb::kPut, &Transfer::verb) > 0;
    if (std::error_code unreadable; puts && std::filesystem::is_empty(folder_, unreadable))
      std::ofstream(folder_ + "/CACHEDIR.TAG") << kCacheTag;
    for (Transfer& transfer : transfers) {
      ThrowIfInterrupted();
      try {
        transfer.done(transfer.verb == Transfer::Verb::kPut ? Put(transfer) : Get(transfer),
                      "holds damaged data");
      } catch (const SystemError& error) {
        if (std::string_view(error.what()).find(folder_ + "/" + transfer.name) == std::string_view::npos)
          throw;
        transfer.done(Transfer::End::kFailed,
                      (transfer.verb == Transfer::Verb::kPut ? "cannot be written: " : "cannot be read: ") +
                          std::generic_category().message(error.Code()));
      }
    }
  }

 private:
  Transfer::End Get(const Transfer& transfer) const {
    const std::string path = folder_ + "/" + transfer.name;
    const std::optional<Stamp> stamp = StampOf(path);
    if (!stamp) return Transfer::End::kAbsent;
    if (transfer.verb == Transfer::Verb::kHead) return Transfer::End::kDone;
    if (stamp->size > transfer.max_size) return Transfer::End::kFailed;
    File::OpenToRead(path).ReadInto(transfer.sink);
    return Transfer::End::kDone;
  }

  Transfer::End Put(const Transfer& transfer) const {
    const std::optional<Transfer::Body> body = transfer.open();
    if (!body) return Transfer::End::kAbsent;
    AtomicFile file(folder_ + "/" + transfer.name);
    file.Write(body->bytes);
    if (body->file) body->file->ReadInto([&](std::string_view piece) { file.Write(piece); });
    file.Commit();
    return Transfer::End::kDone;
  }

  std::string folder_;
  bool create_;
};

}  // namespace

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

std::unique_ptr<Remote> OpenFolderRemote(const std::string& folder, bool create) {
  return std::make_unique<FolderRemote>(folder, create);
}

}  // namespace assetc::tool
