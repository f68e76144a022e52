// The forms in which `assetc deps` prints an answer.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <string>

#include "build/inquiry.h"
#include "cli/command.h"

namespace assetc::tool {

// Prints a long list while every core formats the next part of it.
class Printout {
 public:
  explicit Printout(ThreadPool& pool) : pool_(pool) {}

  void Add(std::string_view text) const { PrintResult(text); }
  // append(i, text) is called for each i below `count`, on any thread.
  void AddEach(size_t count, const std::function<void(size_t, std::string&)>& append) {
    const size_t per_round = kItemsPerPiece * filling_.size();
    for (size_t start = 0; start < count; start += per_round) {
      pool_.ParallelFor(filling_.size() + 1, [&](size_t task) {
        if (task-- == 0) return Flush();
        // On the stack, since neighbours in the array share a cache line.
        std::string text = std::move(filling_[task]);
        const size_t begin = start + task * kItemsPerPiece;
        for (size_t i = begin; i < std::min(count, begin + kItemsPerPiece); ++i) append(i, text);
        filling_[task] = std::move(text);
      });
      filling_.swap(filled_);
    }
    Flush();
  }

 private:
  static constexpr size_t kItemsPerPiece = 256;

  void Flush() {
    for (std::string& piece : filled_) {
      PrintResult(piece);
      piece.clear();
    }
  }

  ThreadPool& pool_;
  std::array<std::string, 32> filling_, filled_;
};

void WriteDepsText(const Answer& answer, Printout& out);
void WriteDepsTree(const Answer& answer, Printout& out);
void WriteDepsJson(const Answer& answer, Printout& out);
void WriteDepsDot(const Answer& answer, Printout& out);
void WriteDepsMermaid(const Answer& answer, Printout& out);

// What follows a vertex's name, such as "Texture, 1.5 KiB, left out" or "missing". It is printable.
std::string Caption(const View::Vertex& vertex);
// What to put before a file's path from the project folder, so that it leads there from the current one.
std::string ProjectPrefix(const Answer& answer);

}  // namespace assetc::tool
