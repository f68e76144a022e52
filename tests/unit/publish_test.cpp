// How the output folder is replaced, repaired and protected.
#include <sys/stat.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "base/error.h"
#include "support/catch.h"
#include "support/fake_project.h"
#include "support/sandbox.h"

namespace assetc::test {
namespace {

// A published build of two packs.
struct Published {
  Published() {
    project.groups = {"", "level"};
    project.seal_file = box.Path("seal");
    project.assets[1] = {"menu.txt", "the menu"};
    project.assets[2] = {.path = "level.txt", .bytes = "the level", .group = 1};
    Rebuild();
  }

  tool::PackSummary Rebuild() {
    tool::PackSummary summary = project.Write(box.Path("out/generic"), files);
    files = summary.files;
    return summary;
  }

  std::string Failure() {
    try {
      Rebuild();
    } catch (const tool::Error& error) {
      return error.what();
    }
    return "no error";
  }

  std::string PathOf(std::string_view prefix) const {
    for (const tool::OutputFile& file : files) {
      if (file.name.starts_with(prefix)) return "out/generic/" + file.name;
    }
    throw tool::Error("no such file");
  }

  struct stat StatusOf(std::string_view path) const {
    struct stat status {};
    REQUIRE(stat(box.Path(path).c_str(), &status) == 0);
    return status;
  }

  Sandbox box;
  FakeProject project;
  std::vector<tool::OutputFile> files;
};

TEST_CASE_METHOD(Published, "an unchanged pack is not rewritten, and an unchanged build is not published") {
  const ino_t level = StatusOf(PathOf("level-")).st_ino;
  project.assets[1].bytes = "a new menu";
  CHECK(Rebuild().packs_written == 1);
  CHECK(StatusOf(PathOf("level-")).st_ino == level);

  const std::vector<tool::OutputFile> before = std::exchange(files, {});
  const bool sealed = GENERATE(true, false);
  if (!sealed) box.Remove("seal");
  CHECK(Rebuild().packs_written == 0);
  CHECK(project.reads == (sealed ? 0 : 2));
  CHECK_FALSE(box.Exists("out/.generic.assetc-new"));
  for (const tool::OutputFile& file : before) {
    CHECK(tool::StampOf(box.Path("out/generic/" + file.name))->digest == file.stamp.digest);
  }
}

TEST_CASE_METHOD(Published, "a pack that another assetc stored differently is not reused") {
  const auto clean = box.Tree("out");
  const ino_t level = StatusOf(PathOf("level-")).st_ino;
  // That assetc stores other bytes for the same manifest, and this one's seal says nothing of its work.
  const tool::Manifest manifest = project.MakeManifest();
  project.assets[1].bytes[0] = 'T';
  tool::PackRequest request;
  request.folder = box.Path("out/generic");
  tool::ThreadPool pool(1);
  files = tool::WriteBuild(manifest, project, request, pool).files;
  REQUIRE((box.Tree("out") != clean));

  project.assets[1].bytes[0] = 't';
  CHECK(Rebuild().packs_written == 1);
  CHECK((box.Tree("out") == clean));
  CHECK(StatusOf(PathOf("level-")).st_ino == level);
}

TEST_CASE_METHOD(Published, "a deleted, emptied, cut, zeroed or altered file is repaired") {
  const std::string path = PathOf(GENERATE("asset_table", "pack_index", "main-"));
  const int damage = GENERATE(0, 1, 2, 3, 4);
  if (GENERATE(true, false)) files.clear();
  const auto whole = box.Tree("out");
  std::string bytes = box.Read(path);
  box.Remove(path);
  if (damage == 1) box.Write(path, "");
  if (damage == 2) box.Write(path, bytes.substr(0, bytes.size() - 1));
  if (damage == 3) box.Write(path, std::string(bytes.size(), '\0'));
  bytes.back() ^= 1;
  if (damage == 4) box.Write(path, bytes);
  CAPTURE(path, damage);
  Rebuild();
  CHECK((box.Tree("out") == whole));
}

TEST_CASE_METHOD(Published, "a pack is not trusted beside the index of another build") {
  const auto first = box.Tree("out");
  project.assets[1].bytes = "THE MENU";
  Rebuild();
  box.Remove("out/generic/pack_index.bin");
  box.Write("out/generic/pack_index.bin", first.at("generic/pack_index.bin"));
  project.assets[1].bytes = "the menu";
  Rebuild();
  CHECK((box.Tree("out") == first));
}

TEST_CASE_METHOD(Published, "a folder that holds someone else's file is refused before any work") {
  const std::string name = GENERATE("notes.txt", ".DS_Store", "main-0123456789abcdef.pack", "saves/1");
  box.Write("out/generic/" + name, "mine");
  const auto before = box.Tree("out");
  project.assets[1].bytes = "a new menu";
  CHECK_CONTAINS(Failure(), "holds '" + name.substr(0, name.find('/')) + "', which assetc did not write");
  CHECK(project.reads == 0);
  CHECK((box.Tree("out") == before));
}

TEST_CASE_METHOD(Published, "another tool's table of the same name is not replaced") {
  box.Remove("out");
  box.Write("out/generic/asset_table.bin", "another tool's table");
  if (GENERATE(true, false)) files.clear();
  CHECK_CONTAINS(Failure(), "holds 'asset_table.bin', which assetc did not write");
}

TEST_CASE_METHOD(Published, "a file that is saved into the folder during the build is kept") {
  project.assets[1].bytes = "a new menu";
  auto expected = box.Tree("out");
  expected["generic/notes.txt"] = "mine";
  tool::PackRequest request;
  request.folder = box.Path("out/generic");
  request.approve = [&](uint64_t, const std::vector<uint64_t>&) {
    box.Write("out/generic/notes.txt", "mine");
  };
  tool::ThreadPool pool(1);
  CHECK_THROWS_AS(tool::WriteBuild(project.MakeManifest(), project, request, pool), tool::Error);
  CHECK((box.Tree("out") == expected));
}

TEST_CASE_METHOD(Published, "what a killed build left is cleared up, and nothing else") {
  const auto whole = box.Tree("out");
  box.Write("out/.generic.assetc-new/pack_index.bin", "half");
  Rebuild();
  CHECK_FALSE(box.Exists("out/.generic.assetc-new"));

  // Killed between the two renames of a file system that cannot swap.
  REQUIRE(rename(box.Path("out/generic").c_str(), box.Path("out/.generic.assetc-old").c_str()) == 0);
  CHECK(Rebuild().packs_written == 0);
  CHECK((box.Tree("out") == whole));

  box.Write("out/.generic.assetc-new/notes.txt", "mine");
  CHECK_CONTAINS(Failure(), "holds 'notes.txt'");
  CHECK(box.Read("out/.generic.assetc-new/notes.txt") == "mine");
}

TEST_CASE_METHOD(Published, "the folder keeps its permissions, and a link to it stays a link") {
  REQUIRE(rename(box.Path("out/generic").c_str(), box.Path("device").c_str()) == 0);
  REQUIRE(symlink("../device", box.Path("out/generic").c_str()) == 0);
  chmod(box.Path("device").c_str(), 0750);
  const struct stat before = StatusOf("device");
  project.assets[1].bytes = "a new menu";
  Rebuild();
  CHECK(StatusOf("out/generic").st_ino == StatusOf("device").st_ino);
  CHECK(StatusOf("device").st_mode == before.st_mode);
  Archive archive;
  REQUIRE(archive.Open(box.Path("device").c_str()) == Status::kOk);
  CHECK(BytesIn(archive, "menu.txt") == "a new menu");
}

TEST_CASE_METHOD(Published, "a file or a dangling link in place of the folder is refused") {
  box.Remove("out/generic");
  REQUIRE(symlink("../unplugged", box.Path("out/generic").c_str()) == 0);
  CHECK_CONTAINS(Failure(), "it is a link to nothing");
  box.Remove("out/generic");
  box.Write("out/generic", "mine");
  CHECK_CONTAINS(Failure(), "it is not a folder");
}

TEST_CASE_METHOD(Published, "a game keeps reading the build that it opened, and can open one at any moment") {
  Archive opened;
  REQUIRE(opened.Open(box.Path("out/generic").c_str()) == Status::kOk);
  auto builds = std::async(std::launch::async, [&] {
    for (int i = 0; i < 200; ++i) {
      project.assets[1].bytes = project.assets[2].bytes = std::to_string(i);
      project.assets[2].bytes += " level";
      Rebuild();
    }
  });
  std::string fault;
  while (builds.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    Archive archive;
    const Status status = archive.Open(box.Path("out/generic").c_str());
    const std::string menu = BytesIn(archive, "menu.txt");
    if (status != Status::kOk) fault = StatusName(status);
    if (status == Status::kOk && menu != "the menu" && BytesIn(archive, "level.txt") != menu + " level")
      fault = menu;
  }
  builds.get();
  CAPTURE(fault);
  CHECK(fault.empty());
  CHECK(BytesIn(opened, "menu.txt") == "the menu");
}

TEST_CASE_METHOD(Published, "a second build waits for the first") {
  std::optional<tool::OutputFolder> first(std::in_place, box.Path("out/generic"), files, nullptr);
  bool waited = false;
  tool::PackRequest request;
  request.folder = box.Path("out/generic");
  request.on_wait = [&] {
    waited = true;
    first.reset();
  };
  tool::ThreadPool pool(1);
  tool::WriteBuild(project.MakeManifest(), project, request, pool);
  CHECK(waited);
}

}  // namespace
}  // namespace assetc::test
