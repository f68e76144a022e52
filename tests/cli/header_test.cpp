#include <sys/stat.h>

#include <string>

#include "support/catch.h"
#include "support/sandbox.h"

namespace assetc::test {
namespace {

Outcome WriteHeader(const Sandbox& box, const Args& more = {}) {
  Args arguments = {"header", "build/generic"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return box.Assetc(arguments);
}

// Whether `code` compiles after the build's header, with trigraphs on and every warning an error.
Outcome CompileWithIds(const Sandbox& box, const std::string& code) {
  REQUIRE(WriteHeader(box, {"-o", "ids.h"}).code == 0);
  box.Write("game.cpp", "#include \"ids.h\"\nusing View = std::string_view;\n" + code);
  return box.Run({"c++", "-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", "-I",
                  SourcePath("runtime"), "game.cpp"});
}

ino_t InodeOf(const std::string& path) {
  struct stat status {};
  REQUIRE(stat(path.c_str(), &status) == 0);
  return status.st_ino;
}

TEST_CASE("ids are constants that hold each asset's GUID, path and type as text") {
  const Sandbox box;
  box.Write("assets/Textures/old-rock_1_2.png", "a");
  box.Write("assets/Textures/old-rock_1_2.png.assetinfo",
            R"({"guid": "ff000000-0000-0000-0000-000000000007"})");
  box.Write(
      "assets/9/caf\xC3\xA9"
      "1.bin",
      "b");
  box.Write("assets/odd.json", R"({"type": "a\"}; \\ ?\u003f/ */"})");
  box.Build();
  const Outcome compiled = CompileWithIds(box, R"cpp(
    constexpr assetc::Guid kRock = assets::kTexturesOldRock1_2Png;
    static_assert(kRock.bytes[0] == 255 && kRock.bytes[1] == 0 && kRock.bytes[15] == 7);
    static_assert(View(assets::kTexturesOldRock1_2Png.type) == "Texture");
    static_assert(View(assets::k9CafC3A9_1Bin.path) == "9/caf\303\2511.bin");
    static_assert(View(assets::kOddJson.type) == "a\"}; \\ ?\?/ */");
  )cpp");
  CHECK(compiled.err.empty());
  CHECK(compiled.code == 0);
}

TEST_CASE("two assets that would share an id each get their own, and neither keeps the plain one") {
  const Sandbox box;
  box.Write("assets/a-b.bin", "1");
  box.Build();
  CHECK(CompileWithIds(box, "static_assert(View(assets::kABBin.path) == \"a-b.bin\");").code == 0);

  box.Write("assets/a_b.bin", "2");
  box.Build();
  const Outcome compiled = CompileWithIds(box, "auto id = assets::kABBin;");
  CHECK(compiled.code != 0);
  CHECK_CONTAINS(compiled.err, "kABBin");
  CHECK(CompileWithIds(box, "").code == 0);
  CHECK_CONTAINS(box.Read("ids.h"), "\"a-b.bin\"");
  CHECK_CONTAINS(box.Read("ids.h"), "\"a_b.bin\"");
}

TEST_CASE("an embedded build holds every file's exact bytes, aligned") {
  const Sandbox box;
  std::string bytes;  // Each pair of bytes, so that every escape meets every follower.
  for (int pair = 0; pair < 65536; ++pair) bytes += {static_cast<char>(pair >> 8), static_cast<char>(pair)};
  box.Write("assets/pairs.bin", bytes + "?\?/");
  box.Write("assetc.toml", "[platforms.generic]\ncompression = \"none\"\n");
  box.Build();
  REQUIRE(WriteHeader(box, {"--embed", "--namespace", "game::art", "-o", "new/embedded.cpp"}).code == 0);
  // This Open stands in for the runtime's, and saves what it is given.
  box.Write("dump.cpp", R"cpp(
#include <cstdio>
#include "new/embedded.cpp"
    void assetc::Archive::Close() {}
    assetc::Status assetc::Archive::Open(const MemoryFile* files, size_t count, FileName*) {
      for (const MemoryFile* file = files; file != files + count; ++file) {
        if (reinterpret_cast<uintptr_t>(file->data) % 16 != 0) return Status::kCorrupt;
        char path[100];
        std::snprintf(path, sizeof path, "copy/%s", file->name);
        std::fwrite(file->data, 1, file->size, std::fopen(path, "wb"));
      }
      return Status::kOk;
    }
    int main() {
      assetc::Archive archive;
      return static_cast<int>(game::art::OpenEmbedded(&archive));
    }
  )cpp");
  const Outcome compiled = box.Run(
      {"c++", "-std=c++17", "-Wall", "-Wpedantic", "-I", SourcePath("runtime"), "dump.cpp", "-o", "dump"});
  REQUIRE(compiled.err.empty());
  REQUIRE(box.Run({"mkdir", "copy"}).code == 0);
  REQUIRE(box.Run({box.Path("dump")}).code == 0);
  const auto built = box.Tree("build/generic");
  for (const auto& [name, copy] : box.Tree("copy")) CHECK((copy == built.at(name)));
  CHECK((box.Assetc({"cat", "copy", "pairs.bin"}).out == bytes + "?\?/"));
}

TEST_CASE("a header is written again only when its text changes") {
  const Sandbox box;
  box.Write("assets/a.txt", "1");
  box.Build();
  REQUIRE(WriteHeader(box, {"-o", "ids.h"}).code == 0);
  const ino_t first = InodeOf(box.Path("ids.h"));

  box.Write("assets/a.txt", "2");
  box.Build();
  REQUIRE(WriteHeader(box, {"-o", "ids.h"}).code == 0);
  CHECK(InodeOf(box.Path("ids.h")) == first);

  box.Write("assets/b.txt", "3");
  box.Build();
  REQUIRE(WriteHeader(box, {"-o", "ids.h"}).code == 0);
  CHECK_CONTAINS(box.Read("ids.h"), "kBTxt");
  CHECK(box.Read("ids.h") == WriteHeader(box).out);
}

TEST_CASE("header refuses another's file, a folder, and a namespace that is not one") {
  const Sandbox box;
  box.Write("assets/a.txt", "1");
  box.Write("mine.h", "// My work.\n");
  box.Build();
  const Outcome refused = WriteHeader(box, {"-o", "mine.h"});
  CHECK(refused.code == 1);
  CHECK_CONTAINS(refused.err, "was not written by");
  CHECK(box.Read("mine.h") == "// My work.\n");
  CHECK(WriteHeader(box, {"-o", "assets"}).code == 1);
  for (const char* name : {"a b", "1a", "a::", "a:b", "a {} int x;"}) {
    CHECK(WriteHeader(box, {"--namespace", name}).code == 2);
  }
}

}  // namespace
}  // namespace assetc::test
