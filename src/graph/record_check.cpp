#include "graph/record_check.h"

#include <algorithm>

#include "project/path.h"

namespace assetc::tool {
namespace {

class RecordChecker {
 public:
  explicit RecordChecker(const Record& record)
      : end_(reinterpret_cast<uintptr_t>(&record) + record.size), unclaimed_(record.size) {}

  bool Sound(const Record& record) {
    return IsBool(record.failed) && IsBool(record.ships) && Sound(record.builder) &&
           Sound(record.observations) && Sound(record.messages) && Sound(record.jobs) &&
           record.source_dependencies.empty();
  }

 private:
  static bool IsBool(const bool& flag) { return *reinterpret_cast<const unsigned char*>(&flag) <= 1; }

  // Lists do not overlap, so together they fit the record. That bounds the work of this check and of each
  // reader.
  template <typename T>
  bool Sound(const List<T>& list) {
    const auto begin = reinterpret_cast<uintptr_t>(list.begin());
    const uint64_t bytes = uint64_t{list.size()} * sizeof(T);
    if (list.empty()) return begin <= end_;
    if (begin % alignof(T) != 0 || begin > end_ || bytes > end_ - begin || bytes > unclaimed_) return false;
    unclaimed_ -= bytes;
    return std::ranges::all_of(list, [&](const T& element) { return Sound(element); });
  }

  static bool Sound(char /*byte*/) { return true; }

  bool Sound(const Observation& observation) {
    return observation.question <= kLastQuestion && Sound(observation.subject);
  }

  bool Sound(const MessageRecord& message) {
    return message.severity <= Severity::kWarning && Sound(message.text) && Sound(message.path);
  }

  bool Sound(const ReferenceRecord& reference) {
    return reference.by <= sdk::Reference::By::kSymbol && reference.need <= sdk::Reference::Need::kOptional &&
           IsBool(reference.fallback) && Sound(reference.target) && Sound(reference.scope) &&
           Sound(reference.second_path) && reference.second_path.size() <= kMaxNameBytes &&
           CleanPath(reference.second_path.View()) == reference.second_path.View();
  }

  // An outcome has none of what only CreateJobs declares.
  bool Sound(const ProductRecord& product) {
    return IsBool(product.declares_pack) && product.key.empty() && product.type.empty() &&
           product.names.empty() && product.symbols.empty() && Sound(product.extension) &&
           Sound(product.references);
  }

  bool Sound(const JobRecord& job) {
    return job.key.empty() && job.fingerprint.empty() && job.parameters.empty() && job.dependencies.empty() &&
           Sound(job.products);
  }

  uintptr_t end_;
  uint64_t unclaimed_;
};

}  // namespace

bool AreSoundRecords(std::string_view bytes) {
  do {
    if (bytes.size() < sizeof(Record)) return false;
    const Record& record = Record::In(bytes);
    if (record.size < sizeof(Record) || record.size > bytes.size() ||
        record.size % FlatWriter::kAlignment != 0 || !RecordChecker(record).Sound(record)) {
      return false;
    }
    bytes.remove_prefix(record.size);
  } while (!bytes.empty());
  return true;
}

bool IsOutcomeOf(const Record& record, const JobRecord& declared, const Content& source) {
  const auto fits = [&](const ProductRecord& made, const ProductRecord& product) {
    const Content& content = made.content;
    if (content.place == Content::Place::kSource) {
      return content.hash == source.hash && content.size == source.size &&
             (made.extension.empty() || made.extension.View() == product.extension.View());
    }
    return content.place == Content::Place::kStore && made.extension.View() == product.extension.View();
  };
  return !record.failed && record.jobs.size() == 1 &&
         std::ranges::equal(record.jobs[0].products, declared.products, fits);
}

}  // namespace assetc::tool
