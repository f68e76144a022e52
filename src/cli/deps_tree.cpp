// A subgraph as an indented tree with one line for each link, however deep or tangled it is.
#include <fmt/core.h>

#include <numeric>

#include "base/text.h"
#include "cli/deps_output.h"

namespace assetc::tool {
namespace {

// A deeper branch starts again at the margin, or a long chain would print a square of blanks.
constexpr uint8_t kMaxIndent = 20;

struct TreeRow {
  enum class Note : uint8_t { kNone, kCycle, kElsewhere, kContinues, kContinued };

  uint32_t member;
  uint32_t link;   // kNone at the margin.
  uint32_t rails;  // Bit N: the branch at indent N + 1 has more rows below.
  uint8_t indent;
  Note note = Note::kNone;
};

class TreeLayout {
 public:
  TreeLayout(const Subgraph& subgraph, bool reverse) : subgraph_(subgraph), reverse_(reverse) {
    Adjacency upper_end;
    upper_end.first.resize(subgraph.links.size() + 1);
    std::iota(upper_end.first.begin(), upper_end.first.end(), 0);
    for (const View::Link& link : subgraph.links) upper_end.to.push_back(reverse ? link.to : link.from);
    upper_end.first.resize(std::max(upper_end.first.size(), subgraph.members.size() + 1),
                           upper_end.first.back());
    links_of_ = upper_end.Reversed();
    NumberBranches();
  }

  std::vector<TreeRow> Rows() const {
    std::vector<TreeRow> rows;
    rows.reserve(subgraph_.links.size() + 1);
    std::vector<uint32_t> postponed;
    for (uint32_t top = 0; top < subgraph_.members.size() && subgraph_.members[top].depth == 0; ++top) {
      AddTree({top, kNone, 0, 0}, rows, postponed);
      for (size_t next = 0; next < postponed.size(); ++next)
        AddTree({postponed[next], kNone, 0, 0, TreeRow::Note::kContinued}, rows, postponed);
      postponed.clear();
    }
    return rows;
  }

 private:
  // Gives the members of each branch a run of numbers, which tells an ancestor in one step.
  void NumberBranches() {
    const std::vector<Subgraph::Member>& members = subgraph_.members;
    extent_.assign(members.size(), 1);
    for (size_t i = members.size(); i-- > 0 && members[i].depth > 0;)
      extent_[members[i].parent] += extent_[i];
    number_.resize(members.size());
    std::vector<uint32_t> next_within(members.size());
    uint32_t next_top = 0;
    for (size_t i = 0; i < members.size(); ++i) {
      uint32_t& next = members[i].depth == 0 ? next_top : next_within[members[i].parent];
      number_[i] = std::exchange(next, next + extent_[i]);
      next_within[i] = number_[i] + 1;
    }
  }

  TreeRow::Note NoteFor(uint32_t upper, uint32_t lower, uint8_t indent) const {
    using Note = TreeRow::Note;
    if (number_[upper] - number_[lower] < extent_[lower]) return Note::kCycle;
    if (links_of_.Of(lower).empty()) return Note::kNone;
    if (subgraph_.members[lower].parent != upper) return Note::kElsewhere;
    return indent == kMaxIndent ? Note::kContinues : Note::kNone;
  }

  void AddTree(TreeRow top, std::vector<TreeRow>& rows, std::vector<uint32_t>& postponed) const {
    for (open_.assign(1, top); !open_.empty();) {
      const TreeRow row = rows.emplace_back(open_.back());
      open_.pop_back();
      if (row.note == TreeRow::Note::kContinues) postponed.push_back(row.member);
      if (row.indent > 0 && row.note != TreeRow::Note::kNone) continue;
      uint32_t rails = row.rails;
      const std::span<const uint32_t> links = links_of_.Of(row.member);
      for (size_t i = links.size(); i-- > 0; rails |= 1U << row.indent) {
        const View::Link& link = subgraph_.links[links[i]];
        const uint32_t lower = reverse_ ? link.from : link.to;
        const auto indent = static_cast<uint8_t>(row.indent + 1);
        open_.push_back({lower, links[i], rails, indent, NoteFor(row.member, lower, indent)});
      }
    }
  }

  const Subgraph& subgraph_;
  const bool reverse_;
  Adjacency links_of_;  // By the member at their upper end.
  std::vector<uint32_t> number_;
  std::vector<uint32_t> extent_;
  mutable std::vector<TreeRow> open_;
};

}  // namespace

void WriteDepsTree(const Answer& answer, Printout& out) {
  const Subgraph& subgraph = answer.subgraph;
  const std::vector<TreeRow> rows = TreeLayout(subgraph, answer.query.form == Query::Form::kReverse).Rows();
  const std::string prefix = ProjectPrefix(answer);
  const auto append = [&](size_t i, std::string& text) {
    constexpr std::string_view kNotes[] = {"", " (cycle)", " (shown elsewhere)", " (continued below)",
                                           " (continued)"};
    const TreeRow& row = rows[i];
    for (unsigned level = 0; level < row.indent; ++level) {
      const bool more = (row.rails >> level & 1) != 0;
      text += level + 1 < row.indent ? (more ? "│  " : "   ") : (more ? "├─ " : "└─ ");
    }
    const Subgraph::Member& member = subgraph.members[row.member];
    const View::Vertex vertex = answer.view[member.vertex];
    AppendPrintable(text, vertex.name);
    AppendCaption(text += "  ", vertex);
    text += member.cut ? " (more beyond --depth)" : kNotes[static_cast<size_t>(row.note)];
    const bool placed = answer.query.form != Query::Form::kTree || vertex.state == View::State::kMissing;
    if (const Position at = placed && row.link != kNone ? subgraph.links[row.link].Where() : Position();
        at.line != 0) {
      if (answer.query.form == Query::Form::kReverse) {
        AppendNumber(text += "  at line ", at.line);
      } else {
        const uint32_t from = subgraph.members[subgraph.links[row.link].from].vertex;
        text +=
            fmt::format("  at {}:{}:{}", Printable(prefix + answer.view.FileOf(from)), at.line, at.column);
      }
    }
    text += '\n';
  };
  out.AddEach(rows.size(), append, Printout::Prefetching(answer.view, [&](size_t i) {
                return subgraph.members[rows[i].member].vertex;
              }));
}

}  // namespace assetc::tool
