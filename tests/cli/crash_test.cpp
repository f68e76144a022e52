// Kills, interrupts or fails a real build at each of its write steps, the cache's included.
#include <csignal>
#include <cstdlib>
#include <random>

#include "base/hash.h"
#include "support/catch.h"
#include "support/sandbox.h"

namespace assetc::test {
namespace {

using FileTree = std::map<std::string, std::string>;

// From the first version to the second, one pack stays, one changes, one goes and one comes.
void WriteVersion(const Sandbox& box, int version) {
  const std::string number = std::to_string(version);
  std::mt19937_64 random(1);
  std::string noise;
  while (noise.size() < 300'000) noise += tool::BytesOf(random());
  box.Remove("game");
  box.Write("game/assetc.toml", "[[packs]]\nname = 'stays'\nroots = ['stays.txt']\n[[packs]]\nname = 'level" +
                                    number + "'\nroots = ['level.txt']\n");
  box.Write("game/assets/stays.txt", "stays");
  box.Write("game/assets/level.txt", "level");
  box.Write("game/assets/noise.bin", noise);
  box.Write("game/assets/hero.json", R"({"health": )" + number + "}");
  box.Write("game/assets/only" + number + ".json", R"({"friend": {"$asset": "hero.json"}})");
}

Args BuildInto(const std::string& folder) {
  return {"build", "game", "-j", "1", "-o", folder + "/out", "--cache", folder + "/cache"};
}

FileTree CleanVersion(const Sandbox& box, int version) {
  WriteVersion(box, version);
  box.Remove("clean");
  REQUIRE(box.Assetc(BuildInto("clean")).code == 0);
  REQUIRE(box.Assetc({"verify", "clean/out/generic"}).code == 0);
  return box.Tree("clean/out/generic");
}

Args FaultEnvironment(const std::string& fault, int step, bool plain) {
  // ASan wants to be the first library, but works behind one that replaces no allocation.
  const char* asan = std::getenv("ASAN_OPTIONS");
  return {std::string("LD_PRELOAD=") + ASSETC_WRITE_FAULTS, "FAULT=" + fault,
          "FAULT_STEP=" + std::to_string(step), plain ? "FAULT_PLAIN_FS=1" : "FAULT_PLAIN_FS=",
          "ASAN_OPTIONS=verify_asan_link_order=0:" + std::string(asan != nullptr ? asan : "")};
}

struct CrashCase {
  std::string fault;
  bool first_build = false;
  bool plain_file_system = false;
};

TEST_CASE(
    "a fault at any write step leaves the whole old or new build, and the next build equals a clean one") {
  const CrashCase test =
      GENERATE(CrashCase{"kill"}, CrashCase{"error"}, CrashCase{"full"}, CrashCase{"interrupt"},
               CrashCase{"kill", true}, CrashCase{"kill", false, true}, CrashCase{"error", false, true});
  const Sandbox box;
  const FileTree old_build = test.first_build ? FileTree() : CleanVersion(box, 1);
  const FileTree new_build = CleanVersion(box, 2);
  int ended_old = 0;
  int ended_new = 0;
  for (int step = 1;; ++step) {
    box.Remove("work");
    if (!test.first_build) {
      WriteVersion(box, 1);
      REQUIRE(box.Assetc(BuildInto("work")).code == 0);
      WriteVersion(box, 2);
    }
    const Outcome outcome =
        box.Assetc(BuildInto("work"), FaultEnvironment(test.fault, step, test.plain_file_system));
    CAPTURE(test.fault, test.first_build, test.plain_file_system, step, outcome.code, outcome.err);

    // Without a swap there is one instant at which the old build lies under another name.
    const bool set_aside = test.plain_file_system && test.fault == "kill" && !box.Exists("work/out/generic");
    const std::string folder = set_aside ? "work/out/.generic.assetc-old" : "work/out/generic";
    const FileTree left = box.Exists(folder) ? box.Tree(folder) : FileTree();
    REQUIRE((left == new_build || (left == old_build && outcome.code != 0)));
    if (outcome.err.find("fault injected") == std::string::npos) {
      REQUIRE(outcome.code == 0);
      break;
    }
    ++(left == new_build ? ended_new : ended_old);
    const int failure = test.fault == "kill" ? 128 + SIGKILL : test.fault == "interrupt" ? 130 : 1;
    REQUIRE((outcome.code == 0 || outcome.code == failure));
    if (test.fault == "full" && outcome.code != 0) CHECK_CONTAINS(outcome.err, "No space left on device");

    const Outcome next = box.Assetc(BuildInto("work"));
    CAPTURE(next.err);
    REQUIRE(next.code == 0);
    REQUIRE((box.Tree("work/out") == box.Tree("clean/out")));
    REQUIRE_FALSE(box.Exists("work/out/.generic.assetc-new"));
  }
  CHECK(ended_old >= 15);
  CHECK(ended_new >= 1);
}

}  // namespace
}  // namespace assetc::test
