#include "cache/shared_cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "cache/product_codec.h"
#include "graph/record_check.h"

namespace assetc::tool {
namespace {

using Verb = Transfer::Verb;
using End = Transfer::End;

constexpr uint64_t kMaxEntryBytes = uint64_t{16} << 20;
constexpr const char* kDamaged = "holds damaged data";

// A product is named by its hash. An entry ends in the hash of its name and its records.
std::string ProductName(const Hash& content) { return content.Hex() + ".product"; }
std::string EntryName(const Hash& key) { return key.Hex() + ".result"; }
std::string SealOf(const Hash& key, std::string_view records) {
  return std::string(BytesOf(KeyHasher().Add(key).Add(records).Finish()));
}

bool Unseal(const Hash& key, std::string& bytes) {
  const size_t size = bytes.size() - std::min(bytes.size(), sizeof(Hash));
  const bool sealed = bytes.ends_with(SealOf(key, {bytes.data(), size}));
  bytes.resize(size);
  return sealed && AreSoundRecords(bytes);
}

}  // namespace

// What is known of the remote's entries. The two-step lookup runs on it as on any store, and what that misses
// or puts is then moved all at once.
class SharedCache::Mirror : public Entries {
 public:
  bool Get(const Hash& key, std::string& bytes) override {
    const auto [at, added] = known.try_emplace(key);
    if (added) missed.push_back(key);
    bytes = at->second;
    return !bytes.empty();
  }

  void Put(const Hash& key, std::string_view bytes) override {
    if (std::exchange(known[key], bytes) != bytes) changed.push_back(key);
  }

  std::map<Hash, std::string> known;  // Empty if absent.
  std::vector<Hash> missed;
  std::vector<Hash> changed;
};

SharedCache::SharedCache(const RemoteAddress& address, bool writes, unsigned threads)
    : shown_(address.shown),
      writes_(writes),
      remote_(address.folder.empty() ? OpenHttpRemote(address, std::clamp(64 / threads, 4U, 32U))
                                     : OpenFolderRemote(address.folder, writes)) {}

bool SharedCache::Run(Way way, std::vector<Transfer>& transfers) {
  if (ways_[way].given_up) return false;
  try {
    if (!transfers.empty()) remote_->Run(transfers);
    return true;
  } catch (const RemoteTrouble& trouble) {
    const std::lock_guard lock(mutex_);
    if (Reads() && !ways_[kOut].given_up) fault_ = trouble.what();
    ways_[way].given_up = true;
    if (!trouble.only_this_way) ways_[kIn].given_up = ways_[kOut].given_up = true;
    given_up_at_ = std::chrono::steady_clock::now();
    return false;
  }
}

// A stray fault costs one job. It takes more than one in ten, for a while, to give up.
void SharedCache::Note(Way way, End end, const std::string& fault) {
  const std::lock_guard lock(mutex_);
  int& faults = ways_[way].faults;
  faults = end == End::kFailed ? faults + 10 : std::max(0, faults - 1);
  if (end == End::kFailed && fault_.empty()) fault_ = fault;
  if (faults > 200 || ways_[way].given_up) throw RemoteTrouble(fault_, true);
}

Transfer SharedCache::GetEntry(Way way, const Hash& key, uint64_t worth, Mirror& mirror) {
  const auto bytes = std::make_shared<std::string>();
  Transfer transfer{Verb::kGet, EntryName(key), kMaxEntryBytes, worth};
  transfer.sink = [bytes](std::string_view piece) { bytes->append(piece); };
  transfer.done = [this, way, key, bytes, &mirror](End end, const std::string& fault) {
    const bool damaged = end == End::kDone && !Unseal(key, *bytes);
    if (end == End::kDone && !damaged) mirror.known[key] = std::move(*bytes);
    // A writer is about to repair it.
    Note(way, damaged && way == kIn ? End::kFailed : end, damaged ? kDamaged : fault);
  };
  return transfer;
}

// By job: its record, or nothing.
std::vector<std::string> SharedCache::FetchResults(std::span<Wanted> jobs) {
  Mirror mirror;
  std::vector<std::string> records(jobs.size());
  const auto look = [&](const Wanted& job, std::string& bytes) {
    if (!FindResult(mirror, job.key, job.answer, bytes)) return false;
    const Record& record = Record::In(bytes);
    const auto holds = [&](const Observation& seen) {
      return job.answer(seen.question, seen.subject.View()) == seen.answer;
    };
    if (record.size == bytes.size() && IsOutcomeOf(record, *job.declared, job.source) &&
        std::ranges::all_of(record.observations, holds)) {
      return true;
    }
    const std::lock_guard lock(mutex_);
    if (fault_.empty()) fault_ = kDamaged;
    return false;
  };
  for (std::vector<Transfer> transfers;; transfers.clear()) {
    for (size_t i = 0; i < jobs.size(); ++i) {
      try {
        if (std::string bytes; records[i].empty() && look(jobs[i], bytes)) records[i] = std::move(bytes);
      } catch (const Error&) {
        // A question that has no answer here. If the job asks it too, it will say so.
      }
      for (const Hash& key : std::exchange(mirror.missed, {}))
        transfers.push_back(GetEntry(kIn, key, jobs[i].microseconds / 3, mirror));
    }
    if (transfers.empty() || !Run(kIn, transfers)) return records;
  }
}

void SharedCache::Fetch(std::span<Wanted> jobs, Store& store) {
  const std::vector<std::string> records = FetchResults(jobs);
  std::map<Hash, std::unique_ptr<ProductReceiver>> receivers;
  std::vector<Transfer> transfers;
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (records[i].empty()) continue;
    ForEachStoredContent(Record::In(records[i]), [&](const Content& content) {
      if (store.Holds(content) || receivers.contains(content.hash)) return;
      std::unique_ptr<ProductReceiver>& receiver = receivers[content.hash] =
          std::make_unique<ProductReceiver>(content, store);
      Transfer& transfer = transfers.emplace_back(Transfer{
          Verb::kGet, ProductName(content.hash), MaxCompressedSize(content), jobs[i].microseconds / 3});
      transfer.sink = [&receiver](std::string_view piece) { receiver->Write(piece); };
      transfer.done = [this, &receiver](End end, const std::string& fault) {
        const bool damaged = end == End::kDone && !receiver->Finish();
        receiver.reset();
        Note(kIn, damaged ? End::kFailed : end, damaged ? kDamaged : fault);
      };
    });
  }
  Run(kIn, transfers);
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (records[i].empty()) continue;
    const Record& record = Record::In(records[i]);
    bool whole = true;
    ForEachStoredContent(record, [&](const Content& content) { whole = whole && store.Holds(content); });
    if (!whole) continue;
    PutResult(store, jobs[i].key, record);
    jobs[i].found = true;
    const std::lock_guard lock(mutex_);
    there_.insert(ResultKey(jobs[i].key, record));
    ++counts_.fetched;
  }
}

// Returns the products that the remote then has.
std::set<Hash> SharedCache::SendProducts(const std::vector<Offered>& jobs, std::set<Hash> present,
                                         Store& store) {
  std::set<Hash> listed = present;
  std::vector<Transfer> transfers;
  for (const Offered& job : jobs) {
    ForEachStoredContent(*job.result, [&](const Content& content) {
      if (!listed.insert(content.hash).second) return;
      Transfer& transfer = transfers.emplace_back(Transfer{Verb::kPut, ProductName(content.hash)});
      transfer.open = [&store, &content] { return CompressProduct(content, store); };
      transfer.done = [this, &present, &content](End end, const std::string& fault) {
        if (end == End::kDone) present.insert(content.hash);
        Note(kOut, end, fault);
      };
    });
  }
  Run(kOut, transfers);
  return present;
}

void SharedCache::Send(std::span<const Offered> offered, Store& store) {
  std::vector<Offered> jobs;
  {
    const std::lock_guard lock(mutex_);
    std::ranges::copy_if(offered, std::back_inserter(jobs), [&](const Offered& job) {
      return job.result->size + sizeof(Hash) <= kMaxEntryBytes &&
             !there_.contains(ResultKey(job.key, *job.result));
    });
  }
  Mirror mirror;
  std::set<Hash> present;
  std::vector<Transfer> transfers;
  for (const Offered& job : jobs) {
    const bool asks = !job.result->observations.empty();
    if (asks) transfers.push_back(GetEntry(kOut, job.key, UINT64_MAX, mirror));
    if (job.ran) continue;
    transfers.push_back(GetEntry(kOut, ResultKey(job.key, *job.result), UINT64_MAX, mirror));
    ForEachStoredContent(*job.result, [&](const Content& content) {
      transfers.push_back({Verb::kHead, ProductName(content.hash)});
      transfers.back().done = [this, &present, &content](End end, const std::string& fault) {
        if (end == End::kDone) present.insert(content.hash);
        Note(kOut, end, fault);
      };
    });
  }
  if (!Run(kOut, transfers)) return;
  present = SendProducts(jobs, std::move(present), store);

  transfers.clear();
  for (const Offered& job : jobs) {
    bool whole = true;
    ForEachStoredContent(*job.result,
                         [&](const Content& content) { whole = whole && present.contains(content.hash); });
    if (!whole) continue;
    PutResult(mirror, job.key, *job.result);
    const Hash result_key = ResultKey(job.key, *job.result);
    for (const Hash& key : std::exchange(mirror.changed, {})) {
      const std::string& records = mirror.known[key];
      Transfer& transfer = transfers.emplace_back(Transfer{Verb::kPut, EntryName(key)});
      transfer.open = [key, &records] { return Transfer::Body{records + SealOf(key, records)}; };
      transfer.done = [this, key, result_key](End end, const std::string& fault) {
        Note(kOut, end, fault);
        const std::lock_guard lock(mutex_);
        if (end == End::kDone && key == result_key && there_.insert(key).second) ++counts_.sent;
      };
    }
  }
  Run(kOut, transfers);
}

SharedCounts SharedCache::EndBuild(Diagnostics& diagnostics) {
  const std::lock_guard lock(mutex_);
  if (!fault_.empty()) {
    const char* const outcome = !Reads()               ? "the build went on without it"
                                : ways_[kOut].given_up ? "nothing more was sent"
                                                       : "the jobs concerned were not shared";
    diagnostics.push_back(
        {Severity::kWarning, "", {}, fmt::format("the shared cache {} {}; {}", shown_, fault_, outcome)});
    fault_.clear();
  }
  if (std::chrono::steady_clock::now() - given_up_at_ > std::chrono::minutes(1)) {
    for (Health& way : ways_) {
      way.given_up = false;
      way.faults = 0;
    }
  }
  return std::exchange(counts_, {});
}

}  // namespace assetc::tool
