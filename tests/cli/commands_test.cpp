// [[commands]], with real programs.
#include <csignal>
#include <fstream>

#include "support/probe_project.h"

namespace assetc::test {
namespace {

using Reran = SourceTree::Lines;

// Runs `sh tool.sh INPUT OUTPUT` and the further `arguments` on each .in file.
class ToolProject : public ExplainedTree {
 public:
  explicit ToolProject(const std::string& script, const std::string& arguments = "",
                       const std::string& keys = "") {
    Put("a.in", "a");
    Write("tool.sh", script + "\n");
    Write("assetc.toml", "[[commands]]\nmatch = '*.in'\nrun = ['sh', 'tool.sh', '{input}', '{output}'" +
                             arguments + "]\n" + keys);
  }

  void WriteProgram(const std::string& path, const std::string& text) const {
    Write(path, text);
    Run({"chmod", "+x", path});
  }

  bool Wrote(const std::string& path) const {
    return Eventually([&] { return Exists(path) && Read(path).ends_with("\n"); });
  }

  // A zombie counts as gone: in a container nothing may reap it.
  bool ProcessEnds(const std::string& pid_file) const {
    const std::string stat = "/proc/" + std::to_string(std::stoi(Read(pid_file))) + "/stat";
    return Eventually([&] {
      std::string line;
      return !std::getline(std::ifstream(stat), line) || line.find(") Z ") != std::string::npos;
    });
  }
};

TEST_CASE("a product is the output file, the one file of the output folder, or what the tool prints") {
  const ExplainedTree project(
      {{"a.one", "1"}, {"b.two", "2"}, {"c.three", "abc"}, {"big.one", std::string(700'000, 'x')}});
  project.Write(
      "assetc.toml",
      "[[commands]]\nmatch = '*.one'\nrun = ['cp', '{input}', '{output}']\ntype = 'Script'\nextension = "
      "'bin'\n"
      "[[commands]]\nmatch = '*.two'\nrun = ['cp', '{input}', '{output_dir}']\n"
      "[[commands]]\nmatch = '*.three'\nrun = ['awk', '{print toupper($0), \"{platform}\"}', '{input}']\n");
  CHECK(project.Ran({"-p", "generic", "-p", "mcu"}).size() == 4);
  CHECK(project.Product("a.one") + project.Product("b.two") + project.Product("c.three") ==
        "12ABC generic\n");
  CHECK(project.Product("c.three", "mcu") == "ABC mcu\n");
  CHECK(project.Product("big.one").size() == 700'000);
  CHECK(project.Assets().at("a.one")["type"].Text() == "Script");
  CHECK(project.Assets().at("a.one")["file"].Text() == "a.one.bin");
}

TEST_CASE("any name of a file reaches the tool as that file") {
  const ExplainedTree project;
  const Reran names = {"$(touch x); {output} é.in", "--help.in", "-x.in", "@list.in"};
  for (const std::string& name : names) project.Write(name, name);
  project.Write("assetc.toml", "[[commands]]\nmatch = '*.in'\nrun = ['cat', '{input}']");
  CHECK(project.Ran() == names);
  for (const std::string& name : names)
    CHECK(project.Assetc({"cat", "build/generic", "--", name}).out == name);
}

TEST_CASE("the key covers the script, options that name files, inputs and declared variables") {
  const ToolProject project("cat $1 ${3#*=} lib/*.txt >$2; printf %s \"$MODE$HIDDEN\" >>$2",
                            ", '--table=table.csv', 'later.cfg'", "inputs = ['lib/*.txt']\nenv = ['MODE']");
  project.Write("table.csv", "t");
  project.Write("lib/1.txt", "1");
  project.Put("other.txt", "");
  const auto reason_after = [&](const std::string& path, const std::string& text) {
    project.Settle();
    project.Write(path, text);
    const auto reasons = project.Reasons();
    CHECK(reasons.size() <= 1);
    return reasons.empty() ? "" : reasons.at("a.in");
  };
  CHECK(reason_after("table.csv", "T") == "'table.csv' changed");
  CHECK(reason_after("later.cfg", "") == "'later.cfg' was added");
  CHECK(reason_after("lib/1.txt", "2") == "the files that match 'lib/*.txt' changed");
  CHECK(reason_after("lib/2.txt", "3") == "the files that match 'lib/*.txt' changed");
  CHECK(reason_after("lib/notes.md", "").empty());
  CHECK(reason_after("tool.sh", project.Read("tool.sh") + "\n") == "'tool.sh' changed");
  project.Settle();
  CHECK(project.Ran({}, {"HIDDEN=h"}).empty());
  CHECK(project.Reasons({}, {"MODE=m", "HIDDEN=h"}).at("a.in") == "the environment variable MODE changed");
  CHECK(project.Product("a.in") == "aT23m");
}

TEST_CASE("the key covers the program that the PATH leads to, and not its place") {
  const ToolProject project("");
  project.Write("assetc.toml", "[[commands]]\nmatch = '*.in'\nrun = ['convert-it']");
  for (const char* folder : {"one", "same"})
    project.WriteProgram(std::string(folder) + "/convert-it", "#!/bin/sh\nprintf 1");
  const auto path = [&](const char* folder) {
    return Args{"PATH=" + project.Path("first") + ":" + project.Path(folder) + ":/usr/bin:/bin"};
  };
  CHECK_CONTAINS(project.Messages(), "a.in:0:0: error: 'convert-it' is not on the PATH");
  project.Settle(path("one"));
  CHECK(project.Ran({}, path("same")).empty());
  project.WriteProgram("first/convert-it", "#!/bin/sh\nprintf 2");
  CHECK(project.Reasons({}, path("same")).at("a.in") == "the program 'convert-it' changed");
  CHECK(project.Product("a.in") == "2");
}

TEST_CASE("a compiler's depfile is followed, and a failure for want of a header is not remembered") {
  const ExplainedTree project({{"a.c", "#include \"my part$.h\"\nVALUE"}, {"b.c", "other"}});
  project.Write("assetc.toml",
                "[[commands]]\nmatch = '*.c'\nrun = ['" ASSETC_CXX
                "', '-xc', '-E', '-P', '-I', 'include', '-MMD', '-MP', '-MF', '{depfile}', '{input}']");
  CHECK_CONTAINS(project.Messages(), "a.c:1:10: error: ");
  project.Write("include/my part$.h", "#define VALUE 1");
  CHECK(project.Ran() == Reran{"a.c"});
  project.Settle();
  project.Write("include/my part$.h", "#define VALUE 2");
  CHECK(project.Ran() == Reran{"a.c"});
  CHECK(project.Product("a.c") == "2\n");
}

TEST_CASE("a depfile may leave blanks unescaped, and may list an absent file only with a rule for it") {
  const ToolProject project("cat 'my own part.h' >$2; cp rules $3", ", '{depfile}'");
  project.Write("my own part.h", "1");
  project.Write("rules", "out: assets/a.in part.h");
  CHECK_CONTAINS(project.Messages(), "error: 'sh' lists 'part.h' in its {depfile}, which is no file");
  project.Write("rules", "out: later.h my own part.h assets/a.in\nlater.h:");
  project.Settle();
  project.Write("my own part.h", "2");
  CHECK(project.Ran() == Reran{"a.in"});
  CHECK(project.Product("a.in") == "2");
  project.Write("later.h", "");
  CHECK(project.Ran() == Reran{"a.in"});
}

TEST_CASE("with no depfile, the key covers the folders to include from") {
  const ToolProject project("cp $1 $2", ", '-I', 'one', '-Itwo', '--include-path=three', '--logs', 'four'");
  for (const std::string folder : {"one", "two", "three", "four"}) {
    project.Settle();
    project.Write(folder + "/deep/part.h", "");
    CHECK(project.Ran() == (folder == "four" ? Reran{} : Reran{"a.in"}));
  }
}

TEST_CASE("the key covers each file of a list in one argument") {
  const ToolProject project("cp $1 $2", ", '--luts=x.cube,y.cube', 'png:logo.png', 'lut3d=file=z.cube'");
  for (const char* file : {"x.cube", "y.cube", "logo.png", "z.cube"}) {
    project.Settle();
    project.Write(file, "");
    CHECK(project.Ran() == Reran{"a.in"});
  }
}

TEST_CASE("two checkouts get the same bytes and share results, though the tool writes down its paths") {
  const std::string script =
      "echo $1 $2 >$2; echo \"$2: $PWD/extra.txt $HOME/x\" >$3; echo \"$PWD/$1:3: warning: see "
      "$PWD/extra.txt\" >&2";
  const ToolProject one(script, ", '{depfile}'");
  const ToolProject two(script, ", '{depfile}'");
  for (const ToolProject* project : {&one, &two}) project->Write("extra.txt", "1");
  CHECK(one.Messages() == "a.in:3:1: warning: see extra.txt\n");
  two.Build({"--cache", "elsewhere"});
  CHECK(one.Tree("build") == two.Tree("build"));
  CHECK(one.Product("a.in").starts_with("assets/a.in "));
  one.Write("extra.txt", "2");
  CHECK(two.Ran({"--cache", one.Path(".assetc")}).empty());
  CHECK(one.Ran() == Reran{"a.in"});
}

TEST_CASE("a shared folder among the sources does not ship") {
  const ToolProject project("cp $1 $2");
  project.Build({"--remote", "file://" + project.Path("assets/shared"), "--remote-write"});
  CHECK(project.Tree("assets/shared").size() > 1);
  project.Build();
  CHECK(project.Shipped() == Reran{"a.in"});
}

TEST_CASE("what a tool says becomes diagnostics at the places that it names") {
  const ToolProject project("cat said >&2; cp $1 $2; exit $(cat code)");
  project.Put("b.txt", "");
  project.Write("said",
                "assets/a.in:2:5: warning: odd\r\n   2 | x\nluac: assets/a.in:3: bad symbol\nERROR: "
                "assets/b.txt:4: no\n"
                "assets/a.in(5,6): error X1: worse\n12:30:01: done\n");
  project.Write("code", "3");
  CHECK(project.Messages() ==
        "a.in:0:0: error: 'sh' exited with code 3\n12:30:01: done\na.in:2:5: warning: odd\n   2 | x\n"
        "a.in:3:1: error: bad symbol\na.in:5:6: error: X1: worse\nb.txt:4:1: error: no\n");
  project.Write("code", "0");
  CHECK_CONTAINS(project.Messages(), "a.in:0:0: note: 'sh' said:\n12:30:01: done\na.in:2:5: warning: odd");
}

TEST_CASE("a crash or a timeout fails just that job, leaves no process, and is not cached") {
  const ToolProject project("if [ $1 = assets/a.in ]; then . ./trouble; fi; cp $1 $2", "", "timeout = 1");
  project.Put("b.in", "b");
  project.Write("trouble", "kill -s SEGV $$");
  CHECK(project.Messages() == "a.in:0:0: error: 'sh' was ended by signal 11 (Segmentation fault)\n");
  project.Write("trouble", "sleep 60 & echo $! >pid; wait");
  CHECK(project.Messages() == "a.in:0:0: error: 'sh' was stopped at its timeout of 1 s\n");
  CHECK(project.ProcessEnds("pid"));
  project.Write("trouble", "exit 0");
  CHECK(project.Messages() == "a.in:0:0: error: 'sh' did not write {output}\n");
  project.Write("trouble", "");
  CHECK(project.Ran() == Reran{"a.in"});
}

TEST_CASE("a tool that leads a process group of its own leaves no process either") {
  const ToolProject project(GENERATE("sleep 60 & echo $! >pid; wait", "sleep 60 & echo $! >pid"));
  project.Write("assetc.toml",
                "[[commands]]\nmatch = '*.in'\nrun = ['timeout', '60', 'sh', 'tool.sh']\ntimeout = 1");
  project.Assetc({"build"});
  CHECK(project.ProcessEnds("pid"));
}

TEST_CASE("tools run though assetc was started with SIGCHLD ignored") {
  const ToolProject project("cp $1 $2");
  CHECK(project.Run({"env", "--ignore-signal=CHLD", AssetcBinary(), "build"}).code == 0);
}

TEST_CASE("an interrupted or killed build leaves none of the tool's processes") {
  const int signal = GENERATE(SIGINT, SIGKILL);
  const ToolProject project(
      "if [ ! -e pid ]; then trap '' INT TERM; sleep 60 & echo $! >pid; wait; fi; cp $1 $2");
  Child build = project.Start({AssetcBinary(), "build"});
  REQUIRE(project.Wrote("pid"));
  build.Signal(signal);
  CHECK(build.Wait().code == 128 + signal);
  CHECK(project.ProcessEnds("pid"));
  CHECK(project.Ran() == Reran{"a.in"});
}

TEST_CASE("a file that is edited while the tool runs is never cached under the wrong content") {
  const std::string file = GENERATE("assets/a.in", "named.txt", "lib/input.txt", "listed.txt");
  const bool read_first = GENERATE(false, true);
  CAPTURE(file, read_first);
  const std::string read = "cat $1 $3 lib/input.txt listed.txt >$2\n";
  const std::string pause = "echo >started; until [ -e go ]; do sleep 0.01; done\n";
  const ToolProject project((read_first ? read + pause : pause + read) + "echo 'x: listed.txt' >$4",
                            ", 'named.txt', '{depfile}'", "inputs = ['lib']");
  for (const char* path : {"named.txt", "lib/input.txt", "listed.txt"}) project.Write(path, "a");
  Child build = project.Start({AssetcBinary(), "build"});
  REQUIRE(project.Wrote("started"));
  project.Write(file, "b");
  project.Write("go", "");
  CHECK(build.Wait().code == 0);
  CHECK_CONTAINS(project.Product("a.in"), "b");
  project.Write(file, "a");
  project.Build();
  CHECK(project.Product("a.in") == "aaaa");
}

TEST_CASE("mistakes in a command get a message that names them") {
  const ToolProject project("");
  const auto said = [&](const std::string& keys) {
    project.Write("assetc.toml", "[[commands]]\nmatch = '*.in'\n" + keys);
    return project.Messages();
  };
  CHECK_CONTAINS(said("run = 'cp {input} {output}'"), "assetc.toml:3:7: error: no shell splits 'run'");
  CHECK_CONTAINS(said("run = ['cp', '{input}', '{ouput}']"), "did you mean {output}?");
  CHECK_CONTAINS(said("run = ['true']\ntimout = 3"), "did you mean 'timeout'?");
  CHECK_CONTAINS(said("run = ['true']\ntimeout = '3s'"), "a whole number of seconds");
  CHECK_CONTAINS(said("run = ['true']\nenv = ['A=1']"), "only the names");
  CHECK_CONTAINS(said("run = ['true']\nenv = ['ASSETC_REMOTE_TOKEN']"), "never passed");
  CHECK_CONTAINS(said("run = ['true']\nname = 'data'"), "built-in builder");
  CHECK_CONTAINS(said("run = ['true']\ninputs = ['*.in']"),
                 "warning: its command's input '*.in' matches no file");
  CHECK_CONTAINS(said("run = ['true', '{depfile}']"), "did not write {depfile}");
  CHECK_CONTAINS(said("run = ['true']\n[[commands]]\nmatch = 'assets/*.in'\nrun = ['true']"),
                 "assetc.toml:5:9: error: patterns start inside the source folder");
  CHECK_CONTAINS(said("run = ['tool.sh']"), "write './tool.sh'");
  CHECK_CONTAINS(said("run = ['./tool.sh']"), "Permission denied");
  project.WriteProgram("tool.sh", "#!/bin/sh\r\ntrue\r\n");
  CHECK_CONTAINS(said("run = ['./tool.sh']"), "CRLF");
}

}  // namespace
}  // namespace assetc::test
