// Finds a call's result with no history, in two steps. The key of the inputs that are known beforehand leads
// to the sets of questions that such calls have asked. Today's answers to one set lead to the result. A call
// that asked nothing is stored at the first step.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "graph/record.h"

namespace assetc::tool {

// Checked bytes by key.
class Entries {
 public:
  virtual ~Entries() = default;
  virtual bool Get(const Hash& key, std::string& bytes) = 0;
  virtual void Put(const Hash& key, std::string_view bytes) = 0;
};

using Answerer = std::function<Hash(Question, std::string_view subject)>;

// On success `bytes` holds a Record.
bool FindResult(Entries& entries, const Hash& key, const Answerer& answer, std::string& bytes);
// The record must not be one that Encode still holds.
void PutResult(Entries& entries, const Hash& key, const Record& record);
// Where the second step finds this record.
Hash ResultKey(const Hash& key, const Record& record);

template <typename Visit>
void ForEachStoredContent(const Record& record, Visit visit) {
  for (const JobRecord& job : record.jobs) {
    for (const ProductRecord& product : job.products) {
      if (product.content.place == Content::Place::kStore) visit(product.content);
    }
  }
}

}  // namespace assetc::tool
