// Jobs, each kind of dependency, the scheduler and platforms, through a plugin.
#include <assetc/plugin.h>
#include <assetc/text.h>

#include <csignal>

#include "base/hash.h"
#include "support/probe_project.h"

namespace assetc::test {
namespace {

using Jobs = SourceTree::Lines;

constexpr const char* kSdkGuid = "7a963cfa-e272-4073-82f6-d2b88ec4049a";
const std::string kSdkSidecar = std::string(R"({"guid": ")") + kSdkGuid + "\"}";

TEST_CASE("a source has many jobs and products, and those of a job that goes are gone") {
  const ProbeProject project(
      {{"a.job", "text A\njob 0\nparameter first\nproduct extra\ntext E\njob 1\nparameter second"},
       {"a.job.assetinfo", kSdkSidecar}});
  CHECK(project.Processed() == Jobs{"a.job", "a.job0", "a.job1"});
  CHECK(project.Shipped() == Jobs{"a.job", "a.job#0", "a.job#1", "a.job#extra"});
  CHECK(project.Product("a.job#0") == "first");
  CHECK(project.Product("a.job#1") == "second");
  CHECK(project.Product("a.job#extra") == "E");
  CHECK(project.Assets().at("a.job#0")["guid"].Text() == "54e46a05-e05a-ef41-f276-fd7c7df2c34f");
  project.Put("a.job", "text A\njob 1\nparameter second");
  project.Build();
  CHECK(project.Shipped() == Jobs{"a.job", "a.job#1"});
}

TEST_CASE("a source dependency runs just its dependents again, through any number of steps") {
  const ProbeProject project({{"top.job", "source mid.job\npeek assets/leaf.txt"},
                              {"mid.job", "source leaf.txt\nsource absent.txt"},
                              {"guid.job", std::string("source-guid ") + kSdkGuid},
                              {"other.job", "text o"},
                              {"leaf.txt", "1"},
                              {"named.txt", "1"},
                              {"named.txt.assetinfo", kSdkSidecar}});
  project.Build();
  project.Put("leaf.txt", "2");
  CHECK(project.Reasons().at("top.job") == "its source dependency 'leaf.txt' changed");
  CHECK(project.Product("top.job") == "2");
  project.Put("leaf.txt", "3");
  CHECK(project.Processed() == Jobs{"mid.job", "top.job"});
  project.Put("absent.txt", "");
  CHECK(project.Processed() == Jobs{"mid.job", "top.job"});
  project.Put("named.txt", "2");
  CHECK(project.Processed() == Jobs{"guid.job"});
  project.Remove("assets/named.txt.assetinfo");
  CHECK(project.Processed() == Jobs{"guid.job"});
  CHECK(project.Processed().empty());
}

TEST_CASE("a wildcard runs its job again when a match is added, changed or removed") {
  const ProbeProject project({{"star.job", "source-wildcard parts/*.txt"},
                              {"percent.job", "source-wildcard Parts\\%.md"},
                              {"parts/a.txt", "1"}});
  project.Build();
  project.Put("parts/deep/b.txt", "1");
  CHECK(project.Processed() == Jobs{"star.job"});
  project.Put("parts/c.md", "1");
  CHECK(project.Processed() == Jobs{"percent.job"});
  project.Put("parts/a.txt", "2");
  CHECK(project.Processed() == Jobs{"star.job"});
  project.Remove("assets/parts/deep");
  CHECK(project.Processed() == Jobs{"star.job"});
  project.Put("elsewhere/a.txt", "1");
  CHECK(project.Processed().empty());
}

TEST_CASE("each kind of job dependency runs again for its own causes only") {
  const ProbeProject project({{"base.job", "print print.txt\nread read.txt\nsource source.txt"},
                              {"finger.job", "fingerprint base.job\ntake base.job"},
                              {"order.job", "order base.job\ntake base.job"},
                              {"products.job", "products base.job\ntake base.job"},
                              {"read.txt", "1"}});
  project.Build();
  CHECK(project.Product("order.job") == "1");
  CHECK(project.Product("finger.job") == "(hidden)");
  project.Put("print.txt", "x");
  CHECK(project.Processed() == Jobs{"base.job", "finger.job", "order.job"});
  project.Put("source.txt", "x");
  CHECK(project.Processed() == Jobs{"base.job", "finger.job", "order.job"});
  project.Put("read.txt", "2");
  CHECK(project.Processed() == Jobs{"base.job", "order.job", "products.job"});
  CHECK(project.Product("products.job") == "2");
  project.Put("order.job", "order base.job\ntake base.job\ntext !");
  CHECK(project.Processed() == Jobs{"order.job"});
  CHECK(project.Product("order.job") == "2!");
  CHECK(project.Processed().empty());
}

TEST_CASE("a job can wait for a copied file, a light job, and one that does not ship") {
  const ProbeProject project(
      {{"a.job", "order b.txt\norder c.job\norder d.job x\ntake b.txt\ntake c.job\ntake d.job#x"},
       {"b.txt", "B"},
       {"c.job", "light c.txt"},
       {"c.txt", "C"},
       {"d.job", "text -\njob x\ntext D"}},
      "roots = ['a.job']");
  CHECK(project.Processed() == Jobs{"a.job", "d.jobx"});
  CHECK(project.Shipped() == Jobs{"a.job"});
  CHECK(project.Product("a.job") == "BCD");
  project.Put("c.txt", "c");
  CHECK(project.Processed() == Jobs{"a.job"});
  CHECK(project.Product("a.job") == "BcD");
}

TEST_CASE("an exception fails only its job, and those that wait say that they were skipped") {
  const ProbeProject project({{"bad.job", "throw broken"},
                              {"odd.job", "throw-int"},
                              {"next.job", "order bad.job"},
                              {"last.job", "products next.job"},
                              {"finger.job", "fingerprint bad.job"},
                              {"good.job", "text ok"}});
  const std::string expected =
      "bad.job:0:0: error: broken\n"
      "last.job:1:1: note: skipped, because 'next.job' failed\n"
      "next.job:1:1: note: skipped, because 'bad.job' failed\n"
      "odd.job:0:0: error: the builder 'probe-one' threw something that is no std::exception\n";
  CHECK(project.Messages({"-j1"}) == expected);
  CHECK(project.Events("end ") == Jobs{"finger.job", "good.job"});
  CHECK(project.Messages() == expected);
  CHECK(project.Events("start ").empty());
  CHECK_FALSE(project.Exists("build/generic"));
}

TEST_CASE("loops and dependencies on nothing are errors that say where") {
  const ProbeProject project({{"a.job", "order b.job"},
                              {"b.job", "text x\nfingerprint a.job"},
                              {"c.job", "source d.job"},
                              {"d.job", "source c.job"},
                              {"e.job", "order none.job\norder c.job x"},
                              {"self.job", "order self.job"}});
  const std::string messages = project.Messages();
  CHECK_CONTAINS(messages,
                 "b.job:2:1: error: these jobs depend on each other in a loop: a.job -> b.job -> a.job");
  CHECK_CONTAINS(messages,
                 "c.job:1:1: error: these sources depend on each other in a loop: c.job -> d.job -> c.job");
  CHECK_CONTAINS(messages, "e.job:1:1: error: it depends on a job of 'none.job', which does not exist");
  CHECK_CONTAINS(messages, "e.job:2:1: error: it depends on the job 'x' of 'c.job', which has no such job");
  CHECK_CONTAINS(messages, "self.job -> self.job");
}

TEST_CASE("product dependencies decide what ships, and run no job again") {
  const ProbeProject project({{"root.job", std::string("ref-guid ") + kSdkGuid +
                                               " 18446744073709551615\nref path.txt\nref-file "
                                               "made.job.bin\nref-wildcard set/*\nlate-ref late.job"},
                              {"guid.txt", ""},
                              {"guid.txt.assetinfo", kSdkSidecar},
                              {"path.txt", ""},
                              {"made.job", "extension .bin"},
                              {"set/a.txt", ""},
                              {"late.job", "late-ref later.txt"},
                              {"later.txt", ""},
                              {"unused.job", "text u"}},
                             "roots = ['root.job']");
  CHECK(project.Processed() == Jobs{"late.job", "made.job", "root.job"});
  CHECK(project.Needs("root.job") == Jobs{"guid.txt", "late.job", "made.job", "path.txt", "set/a.txt"});
  CHECK_CONTAINS(tool::ToJson(project.Assets().at("root.job")["dep_flags"]), "18446744073709551615");
  CHECK(project.Needs("late.job") == Jobs{"later.txt"});
  project.Put("set/b.txt", "");
  project.Put("path.txt", "changed");
  CHECK(project.Processed().empty());
  CHECK(project.Needs("root.job").back() == "set/b.txt");
  for (const char* path : {"guid.txt.assetinfo", "path.txt", "made.job", "set"})
    project.Remove(std::string("assets/") + path);
  const std::string messages = project.Messages();
  for (const char* line : {"1", "2", "3", "4"})
    CHECK_CONTAINS(messages, std::string("root.job:") + line + ":1: error");
}

TEST_CASE("the longest chain starts first") {
  const ProbeProject project({{"a.job", "cost 50"},
                              {"b.job", "cost 1"},
                              {"c.job", "cost 40\norder b.job"},
                              {"d.job", "cost 30\norder c.job"}});
  project.Build({"-j1"});
  CHECK(project.Events("start ") == Jobs{"b.job", "c.job", "a.job", "d.job"});
}

TEST_CASE("jobs overlap only within the memory budget") {
  const ProbeProject project(
      {{"a.job", "memory 60\nsleep 30"}, {"b.job", "memory 60\nsleep 30"}, {"c.job", "memory 900"}});
  project.Build({"-j3", "--memory", "100MiB"});
  CHECK(project.Events() ==
        Jobs{"start a.job", "end a.job", "start b.job", "end b.job", "start c.job", "end c.job", "shutdown"});
  project.Put("a.job", "memory 50\nwait go");
  project.Put("b.job", "memory 50\nwait go");
  Child build = project.Start({AssetcBinary(), "build", "-j3", "--memory", "100MiB"});
  CHECK((project.Logs("start a.job") && project.Logs("start b.job")));
  CHECK(project.Events("end ").empty());
  project.Write("go", "");
  CHECK(build.Wait().code == 0);
}

TEST_CASE("large sources are planned side by side only within the memory budget") {
  const std::string text = "plan-slowly\ntext " + std::string(size_t{2} << 20, 'x');
  const ProbeProject project({{"a.job", text}, {"b.job", text}});
  project.Build({"-j2", "--memory", "16MiB"});
  CHECK(project.Events("plan") == Jobs{"", "ned", "", "ned"});
}

TEST_CASE("the cache compresses what jobs make, and makes again what was damaged there") {
  const ProbeProject project({{"small.job", "fill 100000 a"},
                              {"large.job", "fill 9000000 b"},
                              {"mixed.job", "fill 9000000 c\nnoise 400000"}});
  project.Build();
  CHECK(Int(project.Assetc({"cache", "stats", "--json"}).Json()["bytes"]) < 600'000);
  const auto output = project.Tree("build");
  const auto objects = project.Tree(".assetc/assetc-cache/objects");
  REQUIRE(objects.size() == 1);
  const auto [name, intact] = *objects.begin();
  for (const size_t at : {size_t{0}, size_t{9}, intact.size() / 2, intact.size() - 1}) {
    std::string bytes = intact;
    bytes[at] ^= 0x10;
    project.Write(".assetc/assetc-cache/objects/" + name, bytes);
    project.Remove("build");
    CHECK(project.Processed() == Jobs{"mixed.job"});
    CHECK((project.Tree("build") == output));
  }
}

TEST_CASE("a job spreads over the pool, and has a folder of its own") {
  const ProbeProject project({{"a.job", "meet\ntemp"}, {"b.job", "order a.job\ntemp"}});
  project.Build({"-j2"});
  CHECK(project.Product("a.job") == "2");
  const Jobs folders = project.Events("temp ");
  REQUIRE(folders.size() == 2);
  for (const std::string& folder : folders) {
    CHECK(folder.ends_with(" empty"));
    CHECK_FALSE(tool::IsFolder(folder.substr(0, folder.size() - 6)));
  }
}

TEST_CASE("an interrupt cancels the running job, keeps the finished one, and shuts the builder down") {
  const ProbeProject project({{"a.job", "text a"}, {"b.job", "order a.job\nwait go"}});
  Child build = project.Start({AssetcBinary(), "build"});
  REQUIRE(project.Logs("start b.job"));
  build.Signal(SIGINT);
  CHECK(build.Wait().code == 130);
  CHECK(project.Events() == Jobs{"start a.job", "end a.job", "start b.job", "cancelled b.job", "shutdown"});
  project.Write("go", "");
  CHECK(project.Processed() == Jobs{"b.job"});
}

TEST_CASE("a job's messages stay together and in order, and come back from the cache") {
  const ProbeProject project(
      {{"a.job", "note z\nsleep 20\nnote y\nwarn w"}, {"b.job", "sleep 10\nnote 2\nsleep 20\nnote 1"}});
  const std::string expected =
      "a.job:0:0: note: z\na.job:0:0: note: y\na.job:4:1: warning: w\nb.job:0:0: note: 2\nb.job:0:0: note: "
      "1\n";
  CHECK(project.Messages({"-j2"}) == expected);
  project.Events();
  project.Remove("build");
  CHECK(project.Messages() == expected);
  CHECK(project.Events("start ").empty());
}

TEST_CASE("a job runs once for all the platforms that answer it alike") {
  const ProbeProject project({{"any.job", "text same"},
                              {"tag.job", "has-tag small"},
                              {"name.job", "has-platform desktop"},
                              {"rule.job", "setting mode"},
                              {"extra.job", "text base\nonly-on mcu\njob tiny\ntext t"}},
                             "[platforms.handheld]\npreset = 'mcu'\ntags = ['small']\n"
                             "[[rules]]\nmatch = '*.job'\nplatforms = ['mobile']\nprobe = { mode = 'fast' }");
  CHECK(project.Processed({"-p", "desktop", "-p", "mobile", "-p", "handheld"}) ==
        Jobs{"any.job", "extra.job", "extra.jobtiny", "name.job", "name.job", "rule.job", "rule.job",
             "tag.job", "tag.job"});
  CHECK(project.Product("tag.job", "handheld") + project.Product("tag.job", "mobile") == "yesno");
  CHECK(project.Product("name.job", "desktop") + project.Product("name.job", "mobile") == "yesno");
  CHECK(project.Product("rule.job", "mobile") + "/" + project.Product("rule.job", "desktop") == "fast/");
  CHECK(project.Assets("handheld").contains("extra.job#tiny"));
  CHECK_FALSE(project.Assets("mobile").contains("extra.job#tiny"));
}

// The probe under another name, with the same version and size.
std::string SecondProbe() {
  std::string bytes = tool::ReadFile(ASSETC_PROBE);
  for (size_t at = 0; (at = bytes.find("probe-one", at)) != std::string::npos;)
    bytes.replace(at, 9, "probe-two");
  return bytes;
}

TEST_CASE("a module's bytes are in its jobs' keys, its place is not, and it never ships") {
  const ProbeProject project({{"a.job", "name"}, {"b.txt", ""}, {"probe.so", tool::ReadFile(ASSETC_PROBE)}});
  const Args same_name = {"PROBE_NAME=probe"};
  project.Ran({}, same_name);
  project.Write("assetc.toml", "plugins = ['Assets\\probe.so']");
  project.Settle(same_name);
  CHECK(project.Events("start ") == Jobs{"a.job"});
  CHECK(project.Shipped() == Jobs{"a.job", "b.txt"});
  project.Put("probe.so", SecondProbe());
  CHECK(project.Ran({}, same_name) == Jobs{"a.job"});
  CHECK(project.Product("a.job") == "probe-two");
}

TEST_CASE("a library, wherever it lies, is in the keys of each module that needs it") {
  const ProbeProject project({{"a.job", "name"}, {"b.txt", ""}});
  const Sandbox elsewhere;
  const std::string common = elsewhere.Path("libcommon.so");
  const auto link = [&](const std::string& name, const std::string& source, Args arguments) {
    project.Write("part.cpp", source);
    arguments.insert(arguments.begin(), {ASSETC_CXX, "-shared", "-fPIC", "part.cpp", "-o", name, "-L.",
                                         "-Wl,--no-as-needed,-rpath," + project.Path()});
    REQUIRE(project.Run(arguments).code == 0);
  };
  link(common, "int common = 1;", {});
  // Each of these has the entry point of the probe that it links.
  project.Write("libone.so", tool::ReadFile(ASSETC_PROBE));
  project.Write("libtwo.so", SecondProbe());
  link("one.so", "", {"-lone", common});
  link("two.so", "", {"-ltwo", common});
  project.Write("assetc.toml",
                "plugins = ['one.so', 'two.so']\n[[rules]]\nmatch = 'a.job'\nbuilder = 'probe-two'");
  project.Settle();
  CHECK(project.Events("start ") == Jobs{"a.job"});
  link(common, "int common = 2;", {});
  CHECK(project.Processed() == Jobs{"a.job"});
}

TEST_CASE("a watching build takes up a module that was written over") {
  const ProbeProject project({{"a.job", "name"}, {"b.txt", ""}});
  project.Write("probe.so", tool::ReadFile(ASSETC_PROBE));
  project.Write("assetc.toml", "plugins = ['probe.so']");
  Child watch = project.Start({AssetcBinary(), "build", "--watch"});
  REQUIRE(Eventually([&] { return project.Product("a.job") == "probe-one"; }));
  project.Write("probe.so", SecondProbe());
  CHECK(Eventually([&] { return project.Product("a.job") == "probe-two"; }));
  watch.Signal(SIGINT);
  CHECK(watch.Wait().code == 130);
}

TEST_CASE("a file goes to the chosen builder, then to commands, plugins and built-in builders") {
  const ProbeProject project({{"a.job", "name"},
                              {"chosen.job", "name"},
                              {"command.job", "name"},
                              {"claimed/a.json", "name"},
                              {"claimed/b.txt", "decline"}});
  project.Write("two.so", SecondProbe());
  project.Write("assetc.toml", "plugins = ['two.so', '" ASSETC_PROBE
                               "']\n"
                               "[[rules]]\nmatch = 'chosen.job'\nbuilder = 'probe-one'\n"
                               "[[commands]]\nmatch = 'c*.job'\nrun = ['printf', 'early']\n"
                               "[[commands]]\nmatch = 'c*.job'\nrun = ['printf', 'late']\n");
  project.Build();
  CHECK(project.Product("chosen.job") == "probe-one");
  CHECK(project.Product("command.job") == "late");
  CHECK(project.Product("a.job") == "probe-two");
  CHECK(project.Product("claimed/a.json") == "probe-two");
  CHECK(project.Product("claimed/b.txt") == "decline");
}

TEST_CASE("the declarations that cross into a module change only with the SDK's version") {
  std::string code;
  for (const std::string header : {"builder.h", "job.h", "plugin.h", "value.h"}) {
    std::istringstream lines(tool::ReadFile(SourcePath("include/assetc/" + header)));
    for (std::string line; std::getline(lines, line);) code += line.substr(0, line.find("//"));
  }
  std::erase_if(code, [](char c) { return sdk::IsBlank(c) || c == '\\'; });
  // Never edit an entry: modules that were built for it exist. Raise kSdkVersion and add one.
  const std::map<uint32_t, std::string> released = {{1, "f0bd64eb0ef46e846d31c773314a55c9"}};
  CHECK(tool::HashBytes(code).Hex() == released.at(sdk::kSdkVersion));
}

TEST_CASE("a module that cannot be used is refused with the cause") {
  const ProbeProject project({{"a.job", "text a"}, {"b.txt", ""}});
  const auto said = [&](const Args& environment, int code) {
    const Outcome outcome = project.Assetc({"build"}, environment);
    CHECK(outcome.code == code);
    return outcome.err;
  };
  CHECK_CONTAINS(said({"PROBE_FAIL=shutdown"}, 0),
                 "warning: the builder 'probe-one' failed to shut down: not yet");
  CHECK_CONTAINS(said({"PROBE_FAIL=info"}, 1), "no info today");
  CHECK_CONTAINS(said({"PROBE_NAME=Copy"}, 1), "'Copy' is the name of a built-in builder");
  project.Write("p.so", tool::ReadFile(ASSETC_PROBE));
  project.Write("assetc.toml", "plugins = ['" ASSETC_PROBE "', 'p.so']");
  CHECK_CONTAINS(said({}, 1), "another builder is named 'probe-one' already");

  project.Write("assetc.toml", "plugins = ['p.so']");
  project.Write("p.so", tool::ReadFile(ASSETC_PROBE).substr(0, 5000));
  CHECK_CONTAINS(said({}, 1), "assetc.toml:1:12: error: cannot use the plugin 'p.so': the file is cut short");
  project.Write("p.so", std::string(200, 'x'));
  CHECK_CONTAINS(said({}, 1), "invalid ELF header");
  project.Remove("p.so");
  CHECK_CONTAINS(said({}, 1), "there is no such file");
  const auto compiled = [&](const std::string& source) {
    project.Write("p.cpp", source);
    REQUIRE(project.Run({ASSETC_CXX, "-shared", "-fPIC", "p.cpp", "-o", "p.so"}).code == 0);
    return said({}, 1);
  };
  CHECK_CONTAINS(compiled("int other;"), "it has no entry point");
  CHECK_CONTAINS(compiled("alignas(8) unsigned assetc_plugin = 0;"),
                 "built for version 0 of the SDK, and this assetc has version 1");
  CHECK_CONTAINS(compiled("struct E { unsigned v; const char* s; } assetc_plugin{1, \"libc++\"};"),
                 "it was built with libc++, and assetc with libstdc++");
}

}  // namespace
}  // namespace assetc::test
