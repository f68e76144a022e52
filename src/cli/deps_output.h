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
  using Append = std::function<void(size_t, std::string&)>;
  using Prepare = std::function<void(size_t begin, size_t end)>;

  explicit Printout(ThreadPool& pool) : pool_(pool) {}

  void Add(std::string_view text) const { PrintResult(text); }
  // append(i, text) is called for each i below `count`, on any thread. `prepare` is called for a few at a
  // time just before.
  void AddEach(size_t count, const Append& append, const Prepare& prepare = {}) {
    const size_t per_round = kItemsPerPiece * filling_.size();
    for (size_t start = 0; start < count; start += per_round) {
      pool_.ParallelFor(filling_.size() + 1, [&](size_t task) {
        if (task-- == 0) return Flush();
        // On the stack, since neighbours in the array share a cache line.
        std::string text = std::move(filling_[task]);
        const size_t begin = start + task * kItemsPerPiece;
        const size_t end = std::min(count, begin + kItemsPerPiece);
        for (size_t i = begin; i < end; ++i) {
          if (prepare && i % kItemsPrepared == 0) prepare(i, std::min(end, i + kItemsPrepared));
          append(i, text);
        }
        filling_[task] = std::move(text);
      });
      filling_.swap(filled_);
    }
    Flush();
  }

  // For items that each show the vertex_of(i).
  template <typename VertexOf>
  static Prepare Prefetching(const View& view, VertexOf vertex_of, bool names_only = false) {
    return [&view, vertex_of, names_only](size_t begin, size_t end) {
      uint32_t vertices[kItemsPrepared];
      for (size_t i = begin; i < end; ++i) vertices[i - begin] = vertex_of(i);
      view.Prefetch({vertices, end - begin}, names_only);
    };
  }
  static Prepare PrefetchingMembers(const Answer& answer) {
    return Prefetching(answer.view, [&answer](size_t i) { return answer.subgraph.members[i].vertex; });
  }

 private:
  static constexpr size_t kItemsPerPiece = 512;
  static constexpr size_t kItemsPrepared = 64;

  void Flush() {
    for (std::string& piece : filled_) {
      PrintResult(piece);
      piece.clear();
    }
  }

  ThreadPool& pool_;
  std::array<std::string, 16> filling_, filled_;
};

void WriteDepsText(const Answer& answer, Printout& out);
void WriteDepsTree(const Answer& answer, Printout& out);
void WriteDepsJson(const Answer& answer, Printout& out);
void WriteDepsDot(const Answer& answer, Printout& out);
void WriteDepsMermaid(const Answer& answer, Printout& out);

// What follows a vertex's name, such as "Texture, 1.5 KiB, left out" or "missing". It is printable.
void AppendCaption(std::string& text, const View::Vertex& vertex);
// What to put before a file's path from the project folder, so that it leads there from the current one.
std::string ProjectPrefix(const Answer& answer);

}  // namespace assetc::tool
