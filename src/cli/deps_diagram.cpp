// A subgraph for Graphviz or Mermaid. Vertices go by number, so a name is only ever a label.
#include <cctype>

#include "base/text.h"
#include "cli/deps_output.h"

namespace assetc::tool {
namespace {

// Graphviz refuses a string of over 16 KiB, and a reference to nothing can hold any text.
std::string DiagramName(std::string_view name) {
  constexpr size_t kMaxBytes = 2000;
  return name.size() <= kMaxBytes ? Printable(name) : Printable(name.substr(0, kMaxBytes)) + "...";
}

std::string Caption(const View::Vertex& vertex) {
  std::string text;
  AppendCaption(text, vertex);
  return text;
}

// A label expands both backslash sequences and HTML entities.
void AppendDotText(std::string_view label, std::string& text) {
  for (const char c : label) {
    if (c == '"' || c == '\\') text += '\\';
    text += c;
    if (c == '&') text += "amp;";
  }
}

// A label is read as Markdown, HTML, TeX and Mermaid's own keywords in turn. All but letters, and the
// punctuation inside a plain path, goes as an entity.
void AppendMermaidText(std::string_view label, std::string& text) {
  const auto is_word = [&](size_t at) {
    return at < label.size() && std::isalnum(static_cast<unsigned char>(label[at])) != 0;
  };
  for (size_t at = 0; at < label.size(); ++at) {
    auto code = static_cast<unsigned char>(label[at]);
    const std::string_view before = label.substr(0, at);
    bool plain = is_word(at) || code >= 0x80 || code == '/';
    if (code == 0xc2) {  // U+0080 to U+00BF, two of which are Mermaid's own markers for entities.
      code = static_cast<unsigned char>(label[++at]);
      plain = false;
    } else if (code == '_' || code == '-' || code == '.' || code == ',') {
      plain = is_word(at - 1) && (code == ',' || is_word(at + 1)) && !before.ends_with("www");
    } else if (code == ' ') {
      plain = at > 0 && is_word(at + 1) && !before.ends_with("direction");
    }
    plain ? text += label[at] : text += "#" + std::to_string(code) + ";";
  }
}

void AddArrows(const Subgraph& subgraph, std::string_view arrow, Printout& out) {
  out.AddEach(subgraph.links.size(), [&](size_t i, std::string& text) {
    const View::Link& link = subgraph.links[i];
    text.append("  n").append(std::to_string(link.from)).append(arrow).append(std::to_string(link.to)) +=
        '\n';
  });
}

struct BoxSyntax {
  void (*append_text)(std::string_view label, std::string& text);
  std::string_view opening;
  std::string_view line_break;
  // How the line ends.
  std::string_view faulty;
  std::string_view left_out;
  std::string_view plain;
};

void AddBoxes(const Answer& answer, const BoxSyntax& syntax, Printout& out) {
  const auto append = [&](size_t i, std::string& text) {
    const View::Vertex vertex = answer.view[answer.subgraph.members[i].vertex];
    AppendNumber(text += "  n", i);
    syntax.append_text(DiagramName(vertex.name), text += syntax.opening);
    syntax.append_text(Caption(vertex), text += syntax.line_break);
    text += vertex.state == View::State::kMissing || vertex.failed ? syntax.faulty
            : vertex.state != View::State::kShips                  ? syntax.left_out
                                                                   : syntax.plain;
  };
  out.AddEach(answer.subgraph.members.size(), append, Printout::PrefetchingMembers(answer));
}

}  // namespace

void WriteDepsDot(const Answer& answer, Printout& out) {
  out.Add("digraph assets {\n  rankdir=LR\n  node [shape=box, fontname=\"sans-serif\", fontsize=10]\n");
  AddBoxes(answer, {AppendDotText, " [label=\"", "\\n", "\", color=red]\n", "\", style=dashed]\n", "\"]\n"},
           out);
  AddArrows(answer.subgraph, " -> n", out);
  out.Add("}\n");
}

void WriteDepsMermaid(const Answer& answer, Printout& out) {
  out.Add("flowchart LR\n  classDef fault stroke:red\n  classDef absent stroke-dasharray:4\n");
  AddBoxes(answer, {AppendMermaidText, "[\"", "<br>", "\"]:::fault\n", "\"]:::absent\n", "\"]\n"}, out);
  AddArrows(answer.subgraph, " --> n", out);
}

}  // namespace assetc::tool
