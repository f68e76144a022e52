#include "builders/mesh/obj_parser.h"

#include <fmt/core.h>

#include <cfloat>
#include <charconv>
#include <cmath>
#include <map>

#include "builders/common/out_of_reach.h"
#include "builders/common/text.h"

namespace assetc::builders::mesh {
namespace {

// Statements of the format, or of an exporter, that glTF has nothing for.
constexpr std::string_view kForeignStatements[] = {
    "vp",    "cstype", "deg", "bmat",   "step",       "curv",      "curv2",    "surf",     "parm", "trim",
    "hole",  "scrv",   "sp",  "end",    "con",        "bevel",     "c_interp", "d_interp", "lod",  "ctech",
    "stech", "call",   "csh", "maplib", "shadow_obj", "trace_obj", "vc",       "vw",       "t",    "fo"};

struct ObjFault {
  const char* at;
  std::string message;
};

class ObjParser {
 public:
  explicit ObjParser(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

  // False once the text is used up.
  bool ReadStatement() {
    while (at_ != end_ && IsBlank(*at_)) ++at_;
    if (at_ == end_) return false;
    if (*at_ != '#') {
      FindWord();
      const std::string_view keyword = WordAt(at_);
      at_ += keyword.size();
      Read(keyword);
    } else if (RestOfLine().starts_with("#MRGB")) {
      throw OutOfReach("it keeps its vertex colours in #MRGB comments");
    }
    return true;
  }

  Obj Finish() && {
    const size_t counts[] = {obj_.positions.size(), obj_.uvs.size(), obj_.normals.size()};
    for (size_t kind = 0; kind < 3; ++kind) {
      if (highest_[kind].number > counts[kind]) {
        throw ObjFault{highest_[kind].at, fmt::format("there is no {} {}: the file has {}", kKindNames[kind],
                                                      highest_[kind].number, counts[kind])};
      }
    }
    if (!obj_.colors.empty()) obj_.colors.resize(obj_.positions.size(), kWhite);
    return std::move(obj_);
  }

 private:
  static constexpr const char* kKindNames[] = {"vertex", "texture coordinate", "normal"};
  static constexpr std::array<float, 4> kWhite = {1, 1, 1, 1};

  void Read(std::string_view keyword) {
    if (keyword == "v") return ReadVertex(keyword);
    if (keyword == "f") return ReadElement(keyword, Mode::kTriangles, 3);
    if (keyword == "vt") {
      const size_t count = ReadNumbers(keyword, 1, 3);
      obj_.uvs.push_back({numbers_[0], 1 - (count > 1 ? numbers_[1] : 0)});  // glTF counts from the top.
    } else if (keyword == "vn") {
      ReadNumbers(keyword, 3, 3);
      obj_.normals.push_back({numbers_[0], numbers_[1], numbers_[2]});
    } else if (keyword == "l") {
      ReadElement(keyword, Mode::kLines, 2);
    } else if (keyword == "p") {
      ReadElement(keyword, Mode::kPoints, 1);
    } else {
      ReadState(keyword, WithoutRemark(RestOfLine()));
    }
  }

  void ReadState(std::string_view keyword, std::string_view rest) {
    if (keyword == "s") {
      smoothing_group_ = rest == "on" ? 1 : 0;
      std::from_chars(rest.data(), rest.data() + rest.size(), smoothing_group_);
      return;
    }
    part_ = kNoIndex;
    if (keyword == "o") {
      key_.object = rest;
      key_.group = {};
    } else if (keyword == "g") {
      key_.group = rest;
    } else if (keyword == "usemtl") {
      key_.material = rest;
    } else if (std::ranges::count(kForeignStatements, keyword) > 0 ||
               (keyword == "usemap" && rest != "off")) {
      throw OutOfReach(fmt::format("glTF has nothing for its '{}' statements", keyword));
    } else if (sdk::StartsWithMergeMarker(keyword)) {
      throw ObjFault{keyword.data(), "this is the marker of an unresolved merge"};
    } else if (keyword != "mtllib" && keyword != "mg" && keyword != "usemap" && keyword != "\x1a") {
      throw ObjFault{keyword.data(), fmt::format("'{:.40}' is not an OBJ statement", keyword)};
    }
  }

  void ReadVertex(std::string_view keyword) {
    const size_t count = ReadNumbers(keyword, 3, 7);  // A fourth number alone is a weight for curves.
    if (count == 5) throw ObjFault{keyword.data(), "a vertex colour needs three numbers"};
    if (count >= 6) {
      obj_.colors.resize(obj_.positions.size(), kWhite);
      obj_.colors.push_back({numbers_[3], numbers_[4], numbers_[5], count == 7 ? numbers_[6] : 1});
    }
    obj_.positions.push_back({numbers_[0], numbers_[1], numbers_[2]});
  }

  size_t ReadNumbers(std::string_view keyword, size_t fewest, size_t most) {
    size_t count = 0;
    for (; FindWord(); ++count) {
      if (count == most) throw ObjFault{at_, fmt::format("'{}' takes at most {} numbers", keyword, most)};
      double number = 0;
      const auto [next, error] = std::from_chars(*at_ == '+' ? at_ + 1 : at_, end_, number);
      // Exporters write such a normal for a face with no area, and it is replaced later.
      const bool finite = std::abs(number) <= FLT_MAX;
      if (error != std::errc() || !EndsWord(next) || (!finite && keyword != "vn")) {
        const std::string_view word = WordAt(at_);
        const char* hint = word.find(',') != std::string_view::npos ? "; OBJ takes a decimal point" : "";
        throw ObjFault{at_, fmt::format("'{:.40}' is not a finite number{}", word, hint)};
      }
      numbers_[count] = finite ? static_cast<float>(number) : 0;
      at_ = next;
    }
    if (count < fewest) throw ObjFault{keyword.data(), fmt::format("'{}' needs {} numbers", keyword, fewest)};
    return count;
  }

  void ReadElement(std::string_view keyword, Mode mode, size_t fewest) {
    corners_.clear();
    bool has_uvs = true;
    bool has_normals = true;
    while (FindWord()) {
      const Corner corner = ReadCorner();
      has_uvs &= corner.uv != kNoIndex;
      has_normals &= corner.normal != kNoIndex;
      if (mode == Mode::kLines && corners_.size() >= 2) corners_.push_back(Corner(corners_.back()));
      corners_.push_back(corner);
    }
    if (corners_.size() < fewest) {
      // Modellers export faces that have collapsed to an edge, and those draw nothing.
      if (!corners_.empty() && at_ != end_) return;
      throw ObjFault{keyword.data(), fmt::format("'{}' needs at least {} vertices", keyword, fewest)};
    }
    const bool smoothed = !has_normals && mode == Mode::kTriangles && smoothing_group_ != 0;
    if (part_ == kNoIndex || key_.mode != mode || key_.has_uvs != has_uvs ||
        key_.has_normals != has_normals || key_.smoothed != smoothed) {
      key_ = {key_.object, key_.group, key_.material, mode, has_uvs, has_normals, smoothed};
      const auto [entry, is_new] = parts_.try_emplace(key_, static_cast<uint32_t>(obj_.parts.size()));
      if (is_new) obj_.parts.push_back({key_});
      part_ = entry->second;
    }
    Part& part = obj_.parts[part_];
    part.corners.insert(part.corners.end(), corners_.begin(), corners_.end());
    if (mode == Mode::kTriangles)
      part.faces.push_back({static_cast<uint32_t>(corners_.size()), smoothing_group_});
  }

  // V, V/T, V//N or V/T/N.
  Corner ReadCorner() {
    const char* const start = at_;
    const auto next_field = [&] { return at_ != end_ && *at_ == '/' && ++at_ != end_; };
    const uint32_t position = ReadIndex(0, obj_.positions.size());
    const uint32_t uv = next_field() ? ReadIndex(1, obj_.uvs.size()) : kNoIndex;
    const uint32_t normal = next_field() ? ReadIndex(2, obj_.normals.size()) : kNoIndex;
    if (position == kNoIndex || !EndsWord(at_)) {
      throw ObjFault{start, fmt::format("'{:.40}' is not of the form V/T/N", WordAt(start))};
    }
    return {position, uv, normal};
  }

  // kNoIndex if no number is here. A negative one counts back from the last of the `count` so far.
  uint32_t ReadIndex(size_t kind, size_t count) {
    int32_t number = 0;
    const auto [next, error] = std::from_chars(at_, end_, number);
    if (error != std::errc()) return kNoIndex;
    const int64_t absolute = number < 0 ? static_cast<int64_t>(count) + number + 1 : number;
    if (absolute <= 0) {
      throw ObjFault{at_, fmt::format("there is no {} {}: they count from 1, or back from -1 to -{}",
                                      kKindNames[kind], number, count)};
    }
    if (absolute > highest_[kind].number) highest_[kind] = {static_cast<uint32_t>(absolute), at_};
    at_ = next;
    return static_cast<uint32_t>(absolute - 1);
  }

  // Moves to the next word of this statement, if it has one. A backslash at the end of a line continues it.
  bool FindWord() {
    while (at_ != end_ && *at_ != '\n' && *at_ != '\r') {
      if (*at_ == '#') {
        RestOfLine();
      } else if (!EndsWord(at_)) {
        return true;
      } else if (*at_++ == '\\') {
        at_ = std::find_if_not(at_, end_, IsBlank);
      }
    }
    return false;
  }

  bool EndsWord(const char* at) const { return at == end_ || IsBlank(*at) || *at == '\\'; }

  std::string_view WordAt(const char* start) const {
    const char* end = start;
    while (!EndsWord(end)) ++end;
    return {start, end};
  }

  std::string_view RestOfLine() {
    const char* start = at_;
    while (at_ != end_ && *at_ != '\n' && *at_ != '\r') ++at_;
    return Trim({start, at_});
  }

  // An element may come before its vertices, so only the end of the file shows an index to be wrong.
  struct Highest {
    uint32_t number = 0;
    const char* at = nullptr;
  };

  const char* at_;
  const char* end_;
  Obj obj_;
  PartKey key_;
  std::map<PartKey, uint32_t> parts_;
  uint32_t part_ = kNoIndex;
  uint32_t smoothing_group_ = 0;
  Highest highest_[3];
  float numbers_[7] = {};
  std::vector<Corner> corners_;
};

}  // namespace

std::string_view WithoutRemark(std::string_view line) {
  const std::string_view before = WithoutHashComment(line);
  const std::string_view comment = Trim(line.substr(before.size()));
  return comment.size() > 1 && comment[1] >= '0' && comment[1] <= '9' && !before.empty() ? line : before;
}

std::optional<Obj> ParseObj(sdk::Context& context, std::string_view text) {
  constexpr size_t kStatementsPerPoll = 1 << 16;
  try {
    ObjParser parser(text);
    for (size_t count = 1; parser.ReadStatement(); ++count) {
      if (count % kStatementsPerPoll == 0 && context.Cancelled()) return std::nullopt;
    }
    return std::move(parser).Finish();
  } catch (const ObjFault& fault) {
    context.Error(sdk::PositionFinder(text).At(static_cast<size_t>(fault.at - text.data())), fault.message);
    return std::nullopt;
  }
}

}  // namespace assetc::builders::mesh
