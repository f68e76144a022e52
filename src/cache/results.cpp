#include "cache/results.h"

namespace assetc::tool {
namespace {

// A set of questions is a Record with nothing else in it. The first step holds them end to end, newest first.
constexpr size_t kMaxQuestionSets = 16;

template <typename Answer>
Hash KeyOfAnswers(const Hash& key, const Record& record, Answer answer) {
  if (record.observations.empty()) return key;
  KeyHasher hasher;
  hasher.Add(key);
  for (const Observation& observation : record.observations) {
    hasher.Add(static_cast<uint64_t>(observation.question))
        .Add(observation.subject.View())
        .Add(answer(observation));
  }
  return hasher.Finish();
}

std::string QuestionsOf(const Record& record) {
  Draft draft;
  for (const Observation& observation : record.observations) {
    draft.observations.push_back({observation.question, std::string(observation.subject.View()), {}});
  }
  return std::string(Encode(draft).Bytes());
}

}  // namespace

Hash ResultKey(const Hash& key, const Record& record) {
  return KeyOfAnswers(key, record, [](const Observation& observation) { return observation.answer; });
}

bool FindResult(Entries& entries, const Hash& key, const Answerer& answer, std::string& bytes) {
  if (!entries.Get(key, bytes)) return false;
  if (Record::In(bytes).observations.empty()) return true;
  const std::string sets = std::move(bytes);
  const auto ask = [&](const Observation& observation) {
    return answer(observation.question, observation.subject.View());
  };
  for (std::string_view rest = sets; !rest.empty(); rest.remove_prefix(Record::In(rest).size)) {
    if (entries.Get(KeyOfAnswers(key, Record::In(rest), ask), bytes)) return true;
  }
  return false;
}

void PutResult(Entries& entries, const Hash& key, const Record& record) {
  entries.Put(ResultKey(key, record), record.Bytes());
  if (record.observations.empty()) return;
  const std::string questions = QuestionsOf(record);
  std::string sets = questions;
  std::string known;
  if (!entries.Get(key, known)) known.clear();
  std::string_view rest = known;
  for (size_t count = 1; !rest.empty(); ++count, rest.remove_prefix(Record::In(rest).size)) {
    const Record& set = Record::In(rest);
    if (set.Bytes() == questions) return;
    if (count < kMaxQuestionSets && !set.observations.empty()) sets.append(set.Bytes());
  }
  entries.Put(key, sets);
}

}  // namespace assetc::tool
