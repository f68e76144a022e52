// Building on many machines: what the shared cache accepts, and how much memory a shard has.
#include <sys/resource.h>

#include <csignal>
#include <cstring>
#include <random>

#include "base/error.h"
#include "build/scheduler.h"
#include "cache/shared_cache.h"
#include "cache/store_writers.h"
#include "graph/record_check.h"
#include "support/catch.h"
#include "support/sandbox.h"

namespace assetc::tool {
namespace {

Draft OutcomeDraft(const Content& content) {
  Draft draft;
  draft.builder = "probe";
  draft.observations = {{Question::kFile, "a.txt", {1, 2}}};
  draft.messages = {{Severity::kWarning, "a.txt", {1, 1}, "odd"}};
  draft.jobs = {
      {.products = {{.extension = ".bin", .references = {{.target = "b.txt", .second_path = "c.txt"}}}}}};
  draft.contents = {content};
  return draft;
}

// Whether every text that the build would read lies in the bytes.
bool StaysWithin(std::string_view bytes) {
  bool within = true;
  const auto visit = [&](const auto& list) {
    within =
        within && (list.empty() || reinterpret_cast<const char*>(list.end()) <= bytes.data() + bytes.size());
    return within;
  };
  const Record& record = Record::In(bytes);
  if (!visit(record.builder) || !visit(record.observations) || !visit(record.messages) || !visit(record.jobs))
    return false;
  for (const Observation& observation : record.observations) visit(observation.subject);
  for (const MessageRecord& message : record.messages) visit(message.text) && visit(message.path);
  for (const JobRecord& job : record.jobs) {
    if (!visit(job.products)) return false;
    for (const ProductRecord& product : job.products) {
      if (!visit(product.extension) || !visit(product.references)) return false;
      for (const ReferenceRecord& reference : product.references)
        visit(reference.target) && visit(reference.scope) && visit(reference.second_path);
    }
  }
  return within;
}

TEST_CASE("a record that is cut short is refused, and a changed one is refused or stays within its bytes") {
  const std::string good(Encode(OutcomeDraft({{3, 4}, 5, Content::Place::kStore})).Bytes());
  REQUIRE(AreSoundRecords(good));
  CHECK(AreSoundRecords(good + good));
  for (size_t size = 0; size < good.size(); ++size) REQUIRE_FALSE(AreSoundRecords(good.substr(0, size)));
  std::mt19937 random(1);
  int refused = 0;
  int escaped = 0;
  for (int round = 0; round < 50'000; ++round) {
    std::string bytes = good;
    for (auto count = random() % 3 + 1; count-- > 0;)
      bytes[random() % bytes.size()] = static_cast<char>(random());
    if (!AreSoundRecords(bytes)) {
      ++refused;
    } else if (!StaysWithin(bytes)) {
      ++escaped;
    }
  }
  CHECK(escaped == 0);
  CHECK(refused > 10'000);
}

TEST_CASE("the memory limit is the lowest of the process's control group and those above it") {
  const test::Sandbox box;
  const auto limit = [&](std::string_view groups) {
    box.Write("groups", groups);
    return MemoryLimitOf(box.Path("groups"), box.Path("fs"));
  };
  box.Write("fs/slurm/job/memory.max", "5000\n");
  box.Write("fs/slurm/job/step/memory.max", "max\n");
  box.Write("fs/memory/job/memory.limit_in_bytes", "3000\n");
  CHECK(limit("0::/\n") == UINT64_MAX);
  CHECK(limit("0::/slurm/job/step\n") == 5000);
  CHECK(limit("5:cpu:/other\n4:memory:/job\n0::/\n") == 3000);
  box.Write("fs/memory.max", "1000\n");
  CHECK(limit("0::/\n") == 1000);
}

TEST_CASE("a batch that met a full disk leaves nothing wrong in the store") {
  const test::Sandbox box;
  Store store(box.Path(""));
  const std::string known = "stored by an earlier build";
  const std::string fresh(1000, 'x');
  StoreBatch(store).PutContent(known);
  Content content;
  {
    StoreBatch batch(store);
    batch.PutContent(known);
    content = batch.PutContent(fresh);
    rlimit before{};
    REQUIRE(getrlimit(RLIMIT_FSIZE, &before) == 0);
    const rlimit full{known.size(), before.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    bool refused = true;
    setrlimit(RLIMIT_FSIZE, &full);
    Optionally([&] {
      batch.Commit();
      refused = false;
    });
    setrlimit(RLIMIT_FSIZE, &before);
    std::signal(SIGXFSZ, handler);
    CHECK(refused);
  }
  StoreBatch(store).PutContent(fresh);
  std::string read;
  CHECK(store.ReadContent(content, [&](std::string_view piece) { read += piece; }));
  CHECK(read == fresh);
}

TEST_CASE("a well-sealed result is used only if it fits the job that was declared") {
  const test::Sandbox box;
  for (const char* folder : {"writer", "reader", "shared"}) MakeFolders(box.Path(folder));
  Store writer(box.Path("writer"));
  Store reader(box.Path("reader"));
  const Content product = StoreBatch(writer).PutContent("product");
  const Content source{HashBytes("source"), 6, Content::Place::kSource};
  const std::string declared(Encode(OutcomeDraft({})).Bytes());
  uint64_t keys = 0;
  const auto accepted = [&](const Content& content, const std::function<void(Draft&)>& change) {
    Draft draft = OutcomeDraft(content);
    change(draft);
    const std::string bytes(Encode(draft).Bytes());
    SharedCache cache(RemoteAddress::Parse("file://" + box.Path("shared"), ""), true, 1);
    const SharedCache::Offered offered{{++keys, 0}, &Record::In(bytes), false};
    cache.Send({&offered, 1}, writer);
    SharedCache::Wanted wanted{offered.key, &Record::In(declared).jobs[0], source,
                               [](Question, std::string_view) {
                                 return Hash{1, 2};
                               },
                               1};
    cache.Fetch({&wanted, 1}, reader);
    Diagnostics warnings;
    CHECK(cache.EndBuild(warnings).sent == 1);
    return wanted.found;
  };
  const auto same = [](Draft&) {};
  CHECK(accepted(product, same));
  CHECK(accepted(source, same));
  CHECK_FALSE(accepted({}, same));
  CHECK_FALSE(accepted({product.hash, product.size + 1, product.place}, same));
  CHECK_FALSE(accepted({product.hash, source.size, source.place}, same));
  CHECK_FALSE(accepted(product, [](Draft& draft) { draft.jobs.clear(); }));
  CHECK_FALSE(accepted(product, [](Draft& draft) { draft.jobs[0].products.clear(); }));
  CHECK_FALSE(accepted(product, [](Draft& draft) { draft.jobs[0].products[0].extension = "/../x"; }));
  CHECK_FALSE(accepted(product, [](Draft& draft) { draft.messages[0].severity = Severity::kError; }));
  CHECK_FALSE(accepted(product, [](Draft& draft) { draft.observations[0].answer = {}; }));
  CHECK_FALSE(accepted(product, [](Draft& draft) { draft.observations[0].question = Question{99}; }));
}

}  // namespace
}  // namespace assetc::tool
