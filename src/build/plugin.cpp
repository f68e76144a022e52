#include "build/plugin.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <bit>
#include <map>

#include "base/error.h"
#include "build/outside.h"
#include "project/not_sources.h"

namespace assetc::tool {
namespace {

// Adds the libraries that a loaded one needs, directly or not, whether or not it was the first to need them.
void AddNeededBy(void* handle, std::vector<std::string>& paths) {
  const link_map* map = nullptr;
  if (dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0) return;
  ElfW(Addr) names = 0;
  for (const ElfW(Dyn)* entry = map->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) names = entry->d_un.d_ptr;
  }
  if (names < map->l_addr) names += map->l_addr;  // Most loaders have done so already.
  for (const ElfW(Dyn)* entry = map->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED) continue;
    void* const needed =
        dlopen(std::bit_cast<const char*>(names) + entry->d_un.d_val, RTLD_LAZY | RTLD_NOLOAD);
    const link_map* its_map = nullptr;
    if (needed == nullptr || dlinfo(needed, RTLD_DI_LINKMAP, &its_map) != 0) continue;
    std::string path = RealPath(its_map->l_name);
    if (std::ranges::count(paths, path) > 0) continue;
    paths.push_back(std::move(path));
    AddNeededBy(needed, paths);
  }
}

// assetc itself runs on these, and its own results are shared across their versions.
bool IsLanguageRuntime(std::string_view name) {
  constexpr std::string_view kStarts[] = {"ld-",           "libc.so",     "libm.so",     "libdl.so",
                                          "libpthread.so", "libgcc_s.so", "libstdc++.so"};
  return std::ranges::any_of(kStarts, [&](std::string_view start) { return name.starts_with(start); });
}

// The loader maps what the headers promise, and would crash on a file that a linker has yet to finish.
bool IsCutShort(const File& file) {
  ElfW(Ehdr) header{};
  file.ReadAt(0, reinterpret_cast<char*>(&header), sizeof header);
  return std::string_view(reinterpret_cast<const char*>(header.e_ident), SELFMAG) == ELFMAG &&
         header.e_ident[EI_CLASS] == (sizeof(void*) == 8 ? ELFCLASS64 : ELFCLASS32) &&
         header.e_shoff + uint64_t{header.e_shnum} * header.e_shentsize > file.GetStamp().size;
}

}  // namespace

std::map<std::string, Plugin::Module> Plugin::modules_;

const Plugin::Module& Plugin::Load(const std::string& path) {
  if (const auto known = modules_.find(path); known != modules_.end()) return known->second;

  const int64_t now = WallClockNs();
  const std::optional<Stamp> stamp = StampOf(path);
  if (!stamp) throw Error("there is no such file; build it first");
  if (stamp->size <= kMaxStandInBytes && IsLfsPointer(ReadFile(path))) throw Error(std::string(kLfsFault));
  File file = File::OpenToRead(path);
  if (IsCutShort(file)) throw Error("the file is cut short");
  Module module{dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL), now, {{path, *stamp}}, std::move(file)};
  if (module.handle == nullptr) {
    const std::string_view cause = dlerror();
    throw Error(std::string(cause.starts_with(path + ": ") ? cause.substr(path.size() + 2) : cause));
  }
  std::vector<std::string> libraries;
  AddNeededBy(module.handle, libraries);
  for (std::string& library : libraries) {
    if (IsLanguageRuntime(FileNameOf(library))) continue;
    const Stamp library_stamp = StampOf(library).value_or(Stamp());
    module.parts.push_back({std::move(library), library_stamp});
  }
  return modules_.emplace(path, std::move(module)).first->second;
}

Plugin::Plugin(const std::string& path)
    : module_(Load(path)),
      entry_(static_cast<const sdk::PluginEntry*>(dlsym(module_.handle, "assetc_plugin"))) {
  if (module_.Replaced()) throw Error("it changed after it was loaded; start assetc again");
  if (entry_ == nullptr)
    throw Error("it has no entry point; define one with ASSETC_PLUGIN from <assetc/plugin.h>");
  if (entry_->sdk_version != sdk::kSdkVersion) {
    throw Error(fmt::format(
        "it was built for version {} of the SDK, and this assetc has version {}; build it again with this "
        "assetc's headers",
        entry_->sdk_version, sdk::kSdkVersion));
  }
  if (std::string_view(entry_->standard_library) != sdk::kStandardLibrary) {
    throw Error(fmt::format("it was built with {}, and assetc with {}; build it again with the same",
                            entry_->standard_library, sdk::kStandardLibrary));
  }
}

bool Plugin::AnyReplaced() {
  return std::ranges::any_of(modules_, [](const auto& entry) { return entry.second.Replaced(); });
}

bool Plugin::Overwritten() const {
  const uint64_t now = module_.file.GetStamp().digest;
  return now != module_.parts[0].stamp.digest &&
         now == StampOf(module_.parts[0].path).value_or(Stamp()).digest;
}

bool Plugin::Module::Replaced() const {
  return std::ranges::any_of(parts, [](const Part& part) {
    return StampOf(part.path).value_or(Stamp()).digest != part.stamp.digest;
  });
}

const Hash& Plugin::Digest() const {
  const std::lock_guard lock(mutex_);
  if (digest_ != Hash()) return digest_;
  KeyHasher hasher;
  for (const Part& part : module_.parts) hasher.Add(HashOfFileAt(part.path));
  // The stamps date from the load, so if they still stand these are the bytes that run.
  if (module_.Replaced()) {
    throw Error(fmt::format("the plugin '{}' changed during the build; build again",
                            FileNameOf(module_.parts[0].path)));
  }
  return digest_ = hasher.Finish();
}

Hash Plugin::Token() const {
  KeyHasher hasher;
  for (const Part& part : module_.parts) {
    if (!part.stamp.SettledAt(module_.loaded_ns)) return Digest();
    hasher.Add(part.stamp.digest);
  }
  return hasher.Finish();
}

}  // namespace assetc::tool
