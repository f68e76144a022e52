#include <filesystem>
#include <random>

#include "support/sources.h"

namespace assetc::test {
namespace {

using namespace std::string_literals;
using Lines = SourceTree::Lines;

// Extracts the build and has Python compare it with the sources.
void CheckAgainstPython(const SourceTree& tree) {
  REQUIRE(tree.Assetc({"extract", "build/generic", "extracted"}).code == 0);
  const std::string python =
      tree.Run({"/usr/bin/python3", "-c", "import msgpack"}).code == 0 ? "/usr/bin/python3" : "python3";
  const Outcome outcome =
      tree.Run({python, SourcePath("tests/support/compare_extracted.py"), "assets", "extracted"});
  INFO(outcome.out << outcome.err);
  CHECK(outcome.code == 0);
}

std::string RandomJson(std::mt19937_64& random, int depth) {
  const char* const atoms[] = {"null", "true",  "1.0",    "-0.0",
                               "0.1",  "1e300", "5e-324", R"("\u0000\ud83d\ude00é")"};
  const uint64_t kind = random() % (depth > 0 ? 7 : 4);
  const uint64_t bits = random();
  if (kind == 0) return atoms[bits % std::size(atoms)];
  if (kind == 1) return std::to_string(bits >> random() % 64);
  if (kind == 2) return std::to_string(static_cast<int64_t>(bits) >> random() % 64);
  if (kind == 3) return '"' + std::string(bits % 300, 'x') + '"';
  std::string items;
  for (uint64_t count = bits % (depth == 1 ? 70 : 5); count > 0; --count) {
    if (kind != 4) items += "\"k" + std::to_string(random() % 3000) + "\":";
    items += RandomJson(random, depth - 1) + (count > 1 ? "," : "");
  }
  return kind == 4 ? "[" + items + "]" : "{" + items + "}";
}

TEST_CASE("data decodes in Python to its source, with or without duplicate keys") {
  SourceTree tree(
      {{"edges.json", "[18446744073709551615, -9223372036854775808, 1.0, -0.0, 1e2, 3.5e38, {}, []]"},
       {"bom.json", "\xef\xbb\xbf{\"z\": 1,\r\n \"a\": 2}"},
       {"twice.json", R"({"a": 1.0, "b": -0.0, "\u0061": [2.0]})"},
       {"scalar.json", "7"},
       {"deep.json", std::string(512, '[') + std::string(512, ']')},
       {"empty.bin", ""},
       {"noise.bin", "\0\xff{"s}});
  std::mt19937_64 random(1);
  for (int i = 0; i < 200; ++i) tree.Put("random/" + std::to_string(i) + ".json", RandomJson(random, 3));
  CHECK_CONTAINS(tree.Messages(), "twice.json:1:23: warning: duplicate key \"a\", first on line 1");
  CheckAgainstPython(tree);
}

// Over the size from which a text is parsed in pieces, with large containers, strings and runs of blanks
// inside.
std::string LargeJson(const std::string& middle) {
  std::mt19937_64 random(2);
  std::string items;
  std::string members;
  while (items.size() < 1'000'000) items += RandomJson(random, 0) + R"(, {"x": ["],\"\\"]},)";
  for (int i = 0; i < 70'000; ++i) members += "\"k" + std::to_string(i) + "\":" + std::to_string(i) + ",";
  const std::string blanks(200'000, ' ');
  return "{\"a\": [[" + items + "0]," + middle + "],\n\"b\\\"\" : {" + members + R"("type": "No"}, "c": ")" +
         std::string(2'000'000, '{') + R"(", "d": [)" + blanks + "], \"e\":" + blanks +
         R"(1, "type": "Large"})";
}

TEST_CASE("a large file compiles as a small one does") {
  const SourceTree tree({{"a.json", LargeJson("2")}, {"b.json", "7" + std::string(5'000'000, ' ')}});
  CHECK(tree.Messages().empty());
  CheckAgainstPython(tree);
  CHECK(tree.Assets()["a.json"]["type"].Text() == "Large");

  const std::string blanks(100'000, ' ');
  const std::string large = "[" + blanks + "1]";
  const std::pair<std::string, std::string> faults[] = {
      {"\n{\"$asset\": \"gone\"}", ":2:12: error: 'gone' does not exist"},
      {"{\"$asset\": \"gone\"" + blanks + "}", ": error: 'gone' does not exist"},
      {"{\"k\": " + large + ",\n\"k\": 2}", ":2:1: warning: duplicate key \"k\""},
      {"[" + large + "," + blanks + "]", ": error: JSON does not allow a trailing comma"},
      {"[," + large + "]", ": error: expected a value"},
      {"1\n" + large, ":2:1: error: expected a comma"},
      {large + "\n1", ":2:1: error: expected a comma"},
      {"[" + large + "\n}", ":2:1: error: expected a comma or ']'"},
      {std::string(510, '[') + large + std::string(510, ']'), ": error: nesting is deeper"}};
  const std::string whole = LargeJson("@");
  const auto name = [&](const auto& fault) { return "f" + std::to_string(&fault - faults) + ".json"; };
  for (const auto& fault : faults)
    tree.Put(name(fault), std::string(whole).replace(whole.find('@'), 1, fault.first));
  const std::string messages = tree.Messages();
  for (const auto& fault : faults) {
    const size_t at = messages.find(name(fault));
    REQUIRE(at != std::string::npos);
    CHECK_CONTAINS(messages.substr(at, messages.find('\n', at) - at), fault.second);
  }
}

TEST_CASE("text past 1 GiB is refused by the limit's name, as a source or as a base") {
  const SourceTree tree({std::pair("heir.json", R"({"$extends": "huge.json"})")});
  tree.Put("huge.json", "{" + std::string(70'000, ' '));
  std::filesystem::resize_file(tree.Path("assets/huge.json"), (uint64_t{1} << 30) + 1);
  CHECK(tree.Messages() ==
        "heir.json:0:0: error: it reads 'huge.json', which is larger than the limit of 1 GiB for text\n"
        "huge.json:0:0: error: the file is larger than the limit of 1 GiB for a text asset\n");
}

TEST_CASE("a slip in a directive or in a platform's name is a warning") {
  const SourceTree tree(
      {{"a.json", R"({"$extend": "b.json", "x": {"$Asset": "b.json"}, "$platform": "pc", "$id": "a"})"},
       {"b.json", R"({"$platforms": {"moblie": {}, "MCU": {}, "console": {}}})"}});
  CHECK(tree.Messages() ==
        "a.json:1:2: warning: \"$extend\" is kept as an ordinary key; did you mean \"$extends\"?\n"
        "a.json:1:29: warning: \"$Asset\" is kept as an ordinary key; did you mean \"$asset\"?\n"
        "b.json:0:0: warning: no platform has the name or tag 'moblie'; did you mean 'mobile'?\n");
}

TEST_CASE("a float takes 32 bits only where that is exact") {
  const SourceTree tree({{"f.json", "[1.0, -0.0, 0.1]"}, {"g.json", "1"}});
  tree.Build();
  CHECK(tree.Assetc({"cat", "build/generic", "f.json"}).out ==
        "\x93\xca\x3f\x80\0\0\xca\x80\0\0\0\xcb\x3f\xb9\x99\x99\x99\x99\x99\x9a"s);
}

TEST_CASE("JSONTestSuite's valid files keep their values, and its invalid ones get a position") {
  const auto folder = SharedData("json-test-suite");
  if (!folder) return;
  const SourceTree valid;
  const SourceTree invalid;
  valid.Put("placeholder", "");
  invalid.Put("placeholder", "");
  Lines refused;
  for (const auto& entry : std::filesystem::directory_iterator(*folder + "/test_parsing")) {
    // Some of the names differ only in letter case.
    const std::string stem = entry.path().stem();
    const std::string name = stem + "_" + std::to_string(std::hash<std::string>()(stem)) + ".json";
    if (name[0] == 'i') continue;
    std::filesystem::copy(entry.path(), (name[0] == 'y' ? valid : invalid).Path("assets/" + name));
    if (name[0] == 'n') refused.push_back(name);
  }
  valid.Build();
  CheckAgainstPython(valid);
  const std::string messages = invalid.Messages();
  REQUIRE(refused.size() > 150);
  for (const std::string& name : refused) {
    CAPTURE(name);
    const size_t at = messages.rfind(name + ":");
    REQUIRE(at != std::string::npos);
    const std::string line = messages.substr(at + name.size(), messages.find('\n', at) - at - name.size());
    CHECK_CONTAINS(line, ": error: ");
    CHECK(!line.starts_with(":0:"));
  }
}

TEST_CASE("one run names the cause and place of each fault in data") {
  const std::pair<std::string, std::string> faults[] = {
      {"{\n  // why\n  \"a\": 1\n}", "2:3: error: JSON does not allow a comment"},
      {"/* header */\n{}", "1:1: error: JSON does not allow a comment"},
      {"// " + std::string(70'000, 'x') + "\n{}", "1:1: error: JSON does not allow a comment"},
      {"{\"a\": [1,\r\n 2,\r\n]}", "2:3: error: JSON does not allow a trailing comma"},
      {"<<<<<<< ours\n{}\n=======\n{}\n>>>>>>> theirs\n", "1:1: error: merge marker"},
      {"{\n<<<<<<< ours\n}", "2:1: error: merge marker"},
      {"\xff\xfe{\0}\0"s, "1:1: error: the file is UTF-16"},
      {"\xfe\xff\0{\0}"s, "1:1: error: the file is UTF-16"},
      {"\0{\0}"s, "1:1: error: the file is UTF-16"},
      {"\xef\xbb\xbf\xef\xbb\xbf{}", "1:1: error: expected a value, found the character U+FEFF"},
      {"{\0}\0"s, "1:1: error: the file is UTF-16"},
      {"\xff\xfe\0\0{\0\0\0}\0\0\0"s, "1:1: error: the file is UTF-32"},
      {"{\"é\": \"caf\xe9\"}", "1:11: error: byte 0xE9 is not UTF-8"},
      {"\xef\xbb\xbf{\"a\": 18446744073709551616}",
       "1:7: error: '18446744073709551616' is an integer beyond 64 bits"},
      {R"({"a": -9223372036854775809})", "1:7: error: '-9223372036854775809' is an integer beyond 64 bits"},
      {R"({"a": 1e999})", "1:7: error: '1e999' is too large for a 64-bit float"},
      {R"({"a": 007})", "1:7: error: '007' has a leading zero"},
      {R"({"a": NaN})", "1:7: error: JSON has no NaN"},
      {R"({"a": "Art\hero.png"})", "1:11: error: invalid escape; write a backslash as \\\\"},
      {R"({"a": "\udc00"})", "1:8: error: this escape is half of a surrogate pair"},
      {"{'a': 1}", "1:2: error: single quote"},
      {"{“a”: 1}", "1:2: error: curly quote"},
      {"{a: 1}", "1:2: error: expected a key in double quotes, found 'a'"},
      {"{\"a\": 1\n \"b\": 2}", "2:2: error: expected a comma or '}'"},
      {"{\"a\": [1", "1:9: error: the file ends early"},
      {"{} {}", "1:4: error: expected the end of the file"},
      {"{\"a\":" + std::string(512, '[') + std::string(512, ']') + "}",
       "1:517: error: nesting is deeper than the limit of 512"},
      {"{\"a\":" + std::string(100'000, '['), "1:517: error: nesting is deeper than the limit of 512"},
      {R"({"a": {"$asset": 5}})", "1:8: error: a reference is"},
      {R"({"a": {"b": 1, "$asset": "x"}})", "1:16: error: a reference is"},
  };
  const SourceTree tree({{"empty.json", " \n"}, {"fine.json", "{}"}});
  const auto name = [&](const auto& fault) { return "f" + std::to_string(&fault - faults) + ".asset"; };
  for (const auto& fault : faults) tree.Put(name(fault), fault.first);
  const std::string messages = tree.Messages();
  for (const auto& fault : faults) CHECK_CONTAINS(messages, name(fault) + ":" + fault.second);
  CHECK_CONTAINS(messages, "empty.json:1:1: error: the file is empty");
}

TEST_CASE("a file's content decides whether it is data, and its type") {
  const SourceTree tree({{"a.asset", R"( {"type": "Item"})"},
                         {"b.scene", "\xef\xbb\xbf\n{}"},
                         {"c.ANIM", R"({"type": 3})"},
                         {"d.prefab", R"({"inner": {"type": "No"}})"},
                         {"e.json", "[]"},
                         {"unity.asset", "%YAML 1.1\n--- {}\n"},
                         {"binary.asset", "\0\0\0{"s},
                         {"ogre.scene", "<scene/>"}});
  CHECK(tree.Messages().empty());
  auto assets = tree.Assets();
  CHECK(assets["a.asset"]["type"].Text() == "Item");
  CHECK(assets["b.scene"]["type"].Text() == "Scene");
  CHECK(assets["c.ANIM"]["type"].Text() == "Animation");
  CHECK(assets["d.prefab"]["type"].Text() == "Prefab");
  CHECK(assets["e.json"]["type"].Text() == "Data");
  for (const std::string path : {"unity.asset", "binary.asset", "ogre.scene"}) {
    CHECK(tree.Assetc({"cat", "build/generic", path}).out == tree.Read("assets/" + path));
  }
  tree.Put("a.asset", "\r\n");
  CHECK(tree.Messages() == "a.asset:0:0: warning: the file is empty, so it is copied and not compiled\n");
}

const std::string kRockGuid = "7a963cfa-e272-4073-82f6-d2b88ec4049a";
const std::string kUnknownGuid = "00000000-1111-2222-3333-444444444444";

TEST_CASE("a reference compiles to the GUID, however its path is spelled") {
  const SourceTree tree(
      {{"Art/rock.bin", "rock"},
       {"Art/rock.bin.assetinfo", R"({"guid": ")" + kRockGuid + "\"}"},
       {"Data/a.json", R"([{"$asset": "art\\ROCK.bin"}, {"$asset": "../Art/rock.bin"}, {"$asset": ")" +
                           kRockGuid + "\"}]"}});
  CHECK(tree.Messages().empty());
  const std::string guid = '"' + kRockGuid + '"';
  CHECK(tree.Data("Data/a.json") == "[" + guid + "," + guid + "," + guid + "]");
  CHECK(tree.Needs("Data/a.json") == Lines{"Art/rock.bin"});

  tree.Put("Data/a.json", "{\"q\\\"\\\\\": \"rok.bin\",\n \"é\": {\"$asset\": \"Art/rok.bin\"}}");
  CHECK(tree.Messages() ==
        "Data/a.json:2:18: error: 'Art/rok.bin' does not exist; did you mean 'Art/rock.bin'?\n");
}

TEST_CASE("a bare GUID warns only under a key that names assets elsewhere, and is an error in a pack") {
  const SourceTree tree({{"rock.bin", "rock"},
                         {"rock.bin.data", R"({"guid": ")" + kRockGuid + "\"}"},
                         {"a.json", R"({"icons": [")" + kRockGuid + R"("], "id": ")" + kUnknownGuid + "\"}"},
                         {"b.json", R"({"icons": ")" + kUnknownGuid + "\"}"}});
  CHECK(tree.Messages() == "b.json:1:11: warning: no asset has the GUID " + kUnknownGuid + "\n");
  CHECK(tree.Needs("a.json") == Lines{"rock.bin"});

  tree.Remove("assets/b.json");
  tree.Put("p.dpack", R"({"type": "AssetPack", "assets": [{"guid": ")" + kUnknownGuid + "\"}]}");
  CHECK(tree.Messages() == "p.dpack:1:43: error: no asset has the GUID " + kUnknownGuid + "\n");
}

TEST_CASE("$extends merges as RFC 7396 says") {
  // A base, the members of the file that extends it, and the result.
  const std::string cases[][3] = {
      {R"({"hp":1,"name":"a"})", R"("new":2,"hp":3.0)", R"({"hp":3.0,"name":"a","new":2})"},
      {R"({"hp":1,"none":null})", R"("hp":null,"absent":null)", R"({"none":null})"},
      {R"({"in":{"x":1,"y":2}})", R"("in":{"x":null,"z":3})", R"({"in":{"y":2,"z":3}})"},
      {R"({"list":[1,{"x":1}]})", R"("list":[{"y":null}])", R"({"list":[{"y":null}]})"},
      {R"({"in":5})", R"("in":{"x":{"y":null}})", R"({"in":{"x":{}}})"},
      {R"({"in":{"$asset":"base0.json"}})", R"("in":{"colour":1})", R"({"in":{"colour":1}})"}};
  const SourceTree tree;
  for (size_t i = 0; i < std::size(cases); ++i) {
    const std::string base = "base" + std::to_string(i) + ".json";
    tree.Put(base, cases[i][0]);
    tree.Put(std::to_string(i) + ".json", R"({"$extends": ")" + base + "\", " + cases[i][1] + "}");
  }
  CHECK(tree.Messages().empty());
  for (size_t i = 0; i < std::size(cases); ++i) CHECK(tree.Data(std::to_string(i) + ".json") == cases[i][2]);
}

TEST_CASE("a base's relative paths start at its own folder, and editing it rebuilds only what extends it") {
  const SourceTree tree(
      {{"Base/root.json", R"({"type": "Enemy", "hp": 1, "icon": {"$asset": "./icon.bin"}})"},
       {"Base/icon.bin", "base"},
       {"Base/orc.json", R"({"$extends": "./root.json", "orc": true})"},
       {"Foes/Big/icon.bin", "other"},
       {"Foes/Big/chief.json", R"({"$extends": "../../base/ORC.json"})"},
       {"other.json", "{}"}});
  CHECK(tree.Messages().empty());
  CHECK(tree.Needs("Foes/Big/chief.json") == Lines{"Base/icon.bin"});
  CHECK(tree.Assets()["Foes/Big/chief.json"]["type"].Text() == "Enemy");

  tree.Put("Base/root.json", R"({"hp": 2})");
  CHECK(Int(tree.Build()["jobs"]["run"]) == 3);
  CHECK(tree.Data("Foes/Big/chief.json") == R"({"hp":2,"orc":true})");
}

TEST_CASE("a fault of $extends is shown in the file that has it") {
  const SourceTree tree({{"a.json", R"({"$extends": "b.json"})"},
                         {"b.json", R"({"$extends": "a.json"})"},
                         {"lost.json", "{\n\"$extends\": \"holdr.json\"}"},
                         {"broken.txt", "{\n\n\"x\": 1,}"},
                         {"heir.json", R"({"$extends": "broken.txt"})"},
                         {"holder.json", "{\n\n\n\"x\": {\"$asset\": \"gone1\"}}"},
                         {"user.json", "{\"$extends\": \"holder.json\",\n\"y\": {\"$asset\": \"gone2\"}}"},
                         {"inner.json", R"({"x": {"$extends": "a.json"}})"},
                         {"list.json", "[]"},
                         {"onlist.json", R"({"$extends": "list.json"})"}});
  const std::string messages = tree.Messages();
  CHECK_CONTAINS(messages, "a.json:1:2: error: \"$extends\" cycle: a.json -> b.json -> a.json");
  CHECK_CONTAINS(messages,
                 "lost.json:2:1: error: cannot find the base 'holdr.json'; did you mean 'holder.json'?");
  CHECK_CONTAINS(messages, "broken.txt:3:7: error: JSON does not allow a trailing comma");
  CHECK_CONTAINS(messages, "holder.json:4:17: error: 'gone1'");
  CHECK_CONTAINS(messages, "user.json:1:2: error: 'gone1'");
  CHECK_CONTAINS(messages, "user.json:2:17: error: 'gone2'");
  CHECK_CONTAINS(messages, "inner.json:1:8: error: \"$extends\" works only at the top level");
  CHECK_CONTAINS(messages, "onlist.json:1:2: error: the base 'list.json' is not a JSON object");
}

TEST_CASE("$platforms merges by name or tag, in each layer and at any depth") {
  const SourceTree tree({{"hd.bin", "hd"},
                         {"base.json", R"({"hp": 1, "fog": 1, "art": {"$asset": "hd.bin"}, "size": 1,
                                           "$platforms": {"small": {"hp": 2, "size": 2}, "phone": {"size": 3}}})"},
                         {"a.json", R"({"$extends": "base.json", "hp": 5,
                                        "list": [{"n": null, "$platforms": {"mobile": {"m": 1}}}],
                                        "$platforms": {"mobile": {"fog": null, "art": null}}})"}});
  tree.Write("assetc.toml", "[platforms.phone]\npreset = \"mobile\"\ntags = [\"small\"]\n");
  CHECK(tree.Messages({"-p", "phone", "-p", "generic"}).empty());
  CHECK(tree.Data("a.json", "phone") == R"({"hp":5,"size":3,"list":[{"n":null,"m":1}]})");
  CHECK(tree.Needs("a.json", "phone").empty());
  CHECK_CONTAINS(tree.Data("a.json"), R"("size":1,"list":[{"n":null}]})");
  CHECK(tree.Needs("a.json") == Lines{"hd.bin"});

  tree.Put("a.json", R"({"$platforms": {"mcu": 1}})");
  CHECK(tree.Messages() == "a.json:1:17: error: \"mcu\" in \"$platforms\" must be an object\n");
}

}  // namespace
}  // namespace assetc::test
