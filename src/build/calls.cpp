#include "build/calls.h"

#include "build/tool_digest.h"

namespace assetc::tool {

// In the journal, before the record.
struct Calls::Head {
  Hash key;
  uint32_t parts[Call::kPartCount + 1];  // Enough of each hash to say which one changed.
};

Hash Call::Key(const Sources& sources) const {
  KeyHasher hasher;
  for (const Hash& part : parts) hasher.Add(part);
  return hasher.Add(sources[source].path).Finish();
}

Calls::Calls(const World& world, bool thorough, bool dry)
    : world_(world),
      thorough_(thorough),
      dry_(dry),
      journal_(world.cache.StatePath("calls-" + world.platform.name), ToolDigest().low,
               world.workspace.pool) {}

bool Calls::HasProducts(const Record& record) {
  Store& store = world_.cache.GetStore();
  bool has = true;
  ForEachStoredContent(record, [&](const Content& content) {
    if (!(thorough_ ? store.ReadContent(content, [](std::string_view) {}) : store.Holds(content)))
      has = false;
  });
  return has;
}

bool Calls::StillHolds(const Call& call, const Head& head, Miss* miss) {
  const Record& record = *reinterpret_cast<const Record*>(&head + 1);
  for (const Observation& observation : record.observations) {
    const Hash answer = world_.Answer(call.source, observation.question, observation.subject.View());
    if (answer == observation.answer) continue;
    if (miss != nullptr) miss->reason = DescribeChange(observation, answer);
    return false;
  }
  // Otherwise products are taken on trust: most are never needed, because their packs stay as they are.
  if (!thorough_ || HasProducts(record)) return true;
  if (miss != nullptr) miss->reason = "its product was lost from the cache";
  return false;
}

const Record* Calls::Find(const Call& call, Miss* miss, Entries& store) {
  const Hash key = call.Key(world_.inputs.sources);
  const std::string_view noted = journal_.Find(call.slot);
  const auto* head = reinterpret_cast<const Head*>(noted.data());
  if (head != nullptr && head->key == key) {
    if (StillHolds(call, *head, miss)) return &Record::In(noted.substr(sizeof(Head)));
  } else if (miss != nullptr) {
    constexpr const char* kReasons[] = {"the source changed",
                                        "its builder, or a rule that applies to it, changed",
                                        "its parameters changed",
                                        "a source dependency was added or removed",
                                        "a job that it depends on changed",
                                        "its path changed letter case"};
    size_t part = 0;
    while (head != nullptr && part < Call::kPartCount &&
           head->parts[part] == static_cast<uint32_t>(call.parts[part].low))
      ++part;
    if (head != nullptr) *miss = {kReasons[part], static_cast<Call::Part>(part)};
    if (head == nullptr) miss->reason = "it is new to this cache";
  }

  std::string bytes;
  const auto answer = [&](Question question, std::string_view subject) {
    return world_.Answer(call.source, question, subject);
  };
  if (!FindResult(store, key, answer, bytes) || !HasProducts(Record::In(bytes))) return nullptr;
  return Note(call, key, Record::In(bytes));
}

const Record* Calls::Note(const Call& call, const Hash& key, const Record& record) {
  Head head{key, {}};
  for (size_t part = 0; part < Call::kPartCount; ++part)
    head.parts[part] = static_cast<uint32_t>(call.parts[part].low);
  return &Record::In(journal_.Put(call.slot, BytesOf(head), record.Bytes()).substr(sizeof head));
}

const Record* Calls::Keep(const Call& call, const Draft& draft, Entries& store) {
  if (draft.transient || dry_) return &Record::In(unsaved_.Keep(Encode(draft).Bytes()));
  const Hash key = call.Key(world_.inputs.sources);
  const Record* record = Note(call, key, Encode(draft));
  PutResult(store, key, *record);
  return record;
}

Content Calls::KeepContent(std::string_view bytes, StoreBatch& batch) const {
  return dry_ ? Content{HashBytes(bytes), bytes.size(), Content::Place::kStore} : batch.PutContent(bytes);
}

void Calls::TouchAll() {
  Store& store = world_.cache.GetStore();
  journal_.ForEachAlive([&](std::string_view noted) {
    const Hash& key = reinterpret_cast<const Head*>(noted.data())->key;
    const Record& record = Record::In(noted.substr(sizeof(Head)));
    store.Touch(key);
    if (!record.observations.empty()) store.Touch(ResultKey(key, record));
    ForEachStoredContent(record, [&](const Content& content) { store.Holds(content); });
  });
}

void Calls::Save(bool complete) {
  if (!dry_) journal_.Save(complete);
}

}  // namespace assetc::tool
