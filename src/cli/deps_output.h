// The forms in which `assetc deps` prints an answer.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "build/inquiry.h"

namespace assetc::tool {

// Text in pieces, so that a long list can be formatted on every core.
class Printout {
 public:
  explicit Printout(ThreadPool& pool) : pool_(pool) {}

  void Add(std::string text) { pieces_.push_back(std::move(text)); }
  // append(i, text) is called for each i below `count`, on any thread.
  void AddEach(size_t count, const std::function<void(size_t, std::string&)>& append) {
    constexpr size_t kPerPiece = 512;
    const size_t first = pieces_.size();
    pieces_.resize(first + count / kPerPiece + 1);
    pool_.ParallelRanges(count, kPerPiece, [&](size_t begin, size_t end) {
      std::string text;
      for (size_t i = begin; i < end; ++i) {
        append(i, text);
        if (i == begin + 7) text.reserve(text.size() * (end - begin) / 7);
      }
      pieces_[first + begin / kPerPiece] = std::move(text);
    });
  }
  const std::vector<std::string>& Pieces() const { return pieces_; }

 private:
  ThreadPool& pool_;
  std::vector<std::string> pieces_;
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
