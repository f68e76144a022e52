// [[commands]], with real programs.
#include <unistd.h>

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

  // Why a.in runs again once `path` holds `text`. Empty if it does not.
  std::string ReasonAfter(const std::string& path, const std::string& text) const {
    Settle();
    Write(path, text);
    const auto reasons = Reasons();
    return reasons.contains("a.in") ? reasons.at("a.in") : "";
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

TEST_CASE("a job runs again for what its processes opened, looked for or listed, and for nothing else") {
  const ToolProject project(
      "(cd lib && cat *.txt) >$2; [ -e later.cfg ] && echo -n L >>$2; cat assets/part.psd >>$2\n"
      "find deep -name '*.h' | sort | xargs -r cat >>$2; printf %s \"$MODE$HIDDEN\" >>$2",
      ", 'unread.cfg'", "env = ['MODE']");
  project.Write("assetc.toml", "ignore = ['*.psd']\n" + project.Read("assetc.toml"));
  for (const char* file : {"lib/1.txt", "lib/notes.md", "assets/part.psd", "deep/er/x.c"})
    project.Write(file, "");
  CHECK(project.ReasonAfter("lib/1.txt", "1") == "'lib/1.txt' changed");
  CHECK(project.ReasonAfter("lib/2.txt", "2") == "other files are in the folder 'lib'");
  CHECK(project.ReasonAfter("later.cfg", "") == "'later.cfg' was added");
  CHECK(project.ReasonAfter("assets/part.psd", "p") == "'assets/part.psd' changed");
  CHECK(project.ReasonAfter("deep/er/y.h", "y") == "other files are in the folder 'deep/er'");
  CHECK(project.ReasonAfter("tool.sh", project.Read("tool.sh") + "\n") == "'tool.sh' changed");
  for (const char* file : {"lib/notes.md", "unread.cfg", "assets/other.txt", "lib/.1.txt.swp"})
    CHECK(project.ReasonAfter(file, "x").empty());
  CHECK(project.Ran({}, {"HIDDEN=h"}).empty());
  CHECK(project.Reasons({}, {"MODE=m", "HIDDEN=h"}).at("a.in") == "the environment variable MODE changed");
  CHECK(project.Product("a.in") == "12Lpym");
}

TEST_CASE("the key covers a module that a thread imports, with or without bytecode beside it") {
  const ToolProject project("");
  project.Write("assetc.toml",
                "[[commands]]\nmatch = '*.in'\nrun = ['/usr/bin/python3', '-S', 'tools/conv.py']");
  project.Write("tools/conv.py",
                "import threading\nthreading.Thread(target=__import__, args=['part']).start()");
  project.Write("tools/part.py", "print(1)");
  REQUIRE(project.Run({"/usr/bin/python3", "-m", "py_compile", "tools/part.py"}).code == 0);
  CHECK(project.ReasonAfter("tools/part.py", "print(22)") == "'tools/part.py' changed");
  CHECK(project.Product("a.in") == "22\n");
}

TEST_CASE("the key covers the interpreter of a #! line, and where a link leads") {
  const ToolProject project("");
  project.Write("assetc.toml", "[[commands]]\nmatch = '*.in'\nrun = ['./conv']");
  project.WriteProgram("conv", "#! ./interpreter -x\nprintf 1");
  project.WriteProgram("interpreter", "#!/bin/sh\ncd -P current/data; cat x");
  for (const std::string version : {"v1", "v2"}) project.Write(version + "/data/x", version);
  project.Run({"ln", "-s", "v1", "current"});
  project.Settle();
  project.Run({"ln", "-sfn", "v2", "current"});
  CHECK(project.Ran() == Reran{"a.in"});
  CHECK(project.Product("a.in") == "v2");
  // Not being a script, this one never opens the file that names it.
  project.Run({"cp", "/bin/true", "interpreter"});
  project.Settle();
  project.Run({"cp", "/bin/echo", "interpreter"});
  CHECK(project.Reasons().at("a.in") == "'interpreter' changed");
  CHECK(project.Product("a.in") == "-x ./conv\n");
}

TEST_CASE("the key covers each program that the PATH leads to, and not the PATH") {
  const ToolProject project("convert-it >$2");
  const bool direct = GENERATE(false, true);
  if (direct) project.Write("assetc.toml", "[[commands]]\nmatch = '*.in'\nrun = ['convert-it']");
  // As the Pythons of two virtual environments are.
  project.WriteProgram("program", "#!/bin/sh\ncat ${0%/*}/data");
  for (const std::string folder : {"one", "two"}) {
    project.Write(folder + "/data", folder);
    project.Run({"ln", "-s", "../program", folder + "/convert-it"});
  }
  const auto path = [&](const char* first, const char* second) {
    return Args{"PATH=" + project.Path(first) + ":" + project.Path(second) + ":/usr/bin:/bin"};
  };
  if (direct) CHECK_CONTAINS(project.Messages(), "error: 'convert-it' is not on the PATH");
  project.Settle(path("empty", "one"));
  CHECK(project.Ran({}, path("one", "two")).empty());
  CHECK(project.Reasons({}, path("two", "one")).at("a.in") == "the program 'convert-it' changed");
  CHECK(project.Product("a.in") == "two");
}

TEST_CASE("what a tool writes for itself is no input, until it is read in a later run") {
  const ToolProject project(
      "echo run >>log; echo $$ >side; read x <side; cp $1 copy; d=$(mktemp -d ./XXXXXX); echo >$d/x; rm -r "
      "$d\n"
      "[ -e defaults ] || printf 1 >defaults; cat defaults >$2");
  CHECK(project.Messages().empty());
  for (const char* file : {"log", "side", "copy"}) CHECK(project.ReasonAfter(file, "x").empty());
  CHECK(project.ReasonAfter("defaults", "2") == "'defaults' changed");
  CHECK(project.Product("a.in") == "2");
}

TEST_CASE("the key covers a file that a tool reaches through a link or a folder of its own") {
  const std::string script = GENERATE("ln -s $PWD/data $TMPDIR/d; cat $TMPDIR/d/x >$2",
                                      "ln -s $PWD/data/x $2.a; ln -s a.in.a $2.b; cat $2.b >$2",
                                      "ln -s $PWD/data/x $2", "ln -s data/x l$$; cat l$$ >$2; rm l$$",
                                      "d=$(mktemp -d ./XXXXXX); ln -s ../data $d/l; cat $d/l/x >$2; rm -r $d",
                                      "cd $TMPDIR; cat ../../../../../data/x >$2",
                                      "sleep 0.02; ln data/x $TMPDIR/x; cat $TMPDIR/x >$2",
                                      "ln -s loop $TMPDIR/loop; cat $TMPDIR/loop data/x >$2 2>&-; true");
  CAPTURE(script);
  const ToolProject project(script);
  project.Write("data/x", "1");
  CHECK(project.Messages().empty());
  CHECK(project.ReasonAfter("data/x", "2") == "'data/x' changed");
  CHECK(project.Product("a.in") == "2");
}

TEST_CASE("the key covers the text of a link that leads nowhere") {
  const ToolProject project("readlink link >$2");
  project.Run({"ln", "-s", "one", "link"});
  project.Settle();
  project.Run({"ln", "-sfn", "two", "link"});
  project.Build();
  CHECK(project.Product("a.in") == "two\n");
}

TEST_CASE("what Java processes keep in /tmp is no input") {
  const ToolProject project("cat $(cat name) $1 >$2 2>&-; true");
  const std::string folder = "/tmp/hsperfdata_assetc-test-" + std::to_string(getpid());
  project.Write("name", folder + "/1");
  project.Settle();
  project.Run({"sh", "-c", "mkdir $0 && echo >$0/1", folder});
  CHECK(project.Ran().empty());
  project.Run({"rm", "-r", folder});
}

TEST_CASE("a program that cannot start is one error, at its command") {
  const ToolProject project("");
  project.Put("b.in", "b");
  project.Write("assetc.toml", "\n[[commands]]\nmatch = '*.in'\nrun = ['no-such-tool', '{input}']");
  CHECK(project.Messages() == "assetc.toml:3:9: error: 'no-such-tool' is not on the PATH\n");
  CHECK(Int(project.Assetc({"build", "--json"}).Json()["jobs"]["failed"]) == 2);
  project.Write("assetc.toml", "[[commands]]\nmatch = '*.in'\nrun = ['./gone', '{input}']");
  CHECK(project.Messages() == "assetc.toml:2:9: error: './gone' cannot be run: No such file or directory\n");
}

TEST_CASE("deps does not call a source unused that a tool has read") {
  const ToolProject project("cat $(dirname $1)/lib/../part.txt >$2");
  for (const char* file : {"part.txt", "lib/spare.txt"}) project.Put(file, "");
  project.Build({"--root", "a.in"});
  const std::string unused = project.Assetc({"deps", "--unused", "--root", "a.in"}).out;
  CHECK_CONTAINS(unused, "spare.txt");
  CHECK(unused.find("part.txt") == std::string::npos);
}

TEST_CASE("a tool may talk to a server that it started itself") {
  const ToolProject project("rm -f own; >$2 /usr/bin/python3 -S tools/talk.py");
  project.Write("tools/talk.py",
                "from _socket import *\n"
                "for family, address in (AF_UNIX, 'own'), (AF_INET, ('127.0.0.1', 0)):\n"
                "  server = socket(family); server.bind(address); server.listen()\n"
                "  socket(family).connect(server.getsockname())");
  CHECK(project.Messages().empty());
  CHECK(project.Ran().empty());
}

TEST_CASE("two checkouts share results, and each answers for its own tools beside the project") {
  const Sandbox place;
  const auto build = [&](const std::string& checkout, const std::string& part) {
    place.Write(checkout + "/game/assets/a.in", "");
    place.Write(checkout + "/game/assetc.toml", "[[commands]]\nmatch = '*.in'\nrun = ['sh', 'tool.sh']");
    place.Write(checkout + "/game/tool.sh", "top=$(realpath ..); ls; cat $top/tools/part");
    place.Write(checkout + "/tools/part", part);
    return Int(place.Build({checkout + "/game", "--cache", "cache", "-o", "out"})["jobs"]["run"]);
  };
  CHECK(build("one", "1") == 1);
  CHECK(build("deep/er/two", "1") == 0);
  CHECK(build("three", "3") == 1);
  CHECK(place.Assetc({"cat", "out/generic", "a.in"}).out.ends_with("3"));
}

TEST_CASE("a job whose reads cannot all be known is never reused or shared, and one note says why") {
  const ToolProject project("cat $1 part >$2");
  project.Put("b.in", "b");
  project.Write("part", "1");
  Args command = {AssetcBinary(),
                  "build",
                  "--json",
                  "--strict",
                  "--remote-write",
                  "--remote",
                  "file://" + project.Path("shared")};
  std::string cause;
  SECTION("the kernel refuses, as it does under another tracer") {
    command.insert(command.begin(), {"strace", "-fqq", "-o/dev/null", "--seccomp-bpf", "-etrace=reboot"});
    cause = "cannot be traced here (ptrace: Operation not permitted)";
  }
  SECTION("a seccomp filter kills whoever tries") {
    command.insert(command.begin(), {ASSETC_FORBID_CALL, GENERATE("ptrace", "seccomp")});
    cause = "cannot be traced here (a seccomp filter forbids it)";
  }
  SECTION("it changes a file that it has read") {
    project.Write("tool.sh", "cat $1 part >$2; echo >>part");
    cause = "changes 'part', which it also reads";
  }
  SECTION("it lists a folder to which each run adds") {
    project.Write("tool.sh", "echo logs/* >$2; echo >logs/$$");
    project.Write("logs/first", "");
    cause = "reads 'logs', which keeps changing";
  }
  SECTION("a server may read for it") {
    project.Run({"/usr/bin/python3", "-Sc", "import _socket as s; s.socket(s.AF_UNIX).bind('server')"});
    project.Write("tool.sh",
                  ">$2 /usr/bin/python3 -Sc 'import _socket as s; s.socket(1).connect_ex(\"server\")'");
    cause = "talks to the server at 'server'";
  }
  for (int build = 0; build < 2; ++build) {
    const sdk::Value report = project.Run(command, {"LSAN_OPTIONS=detect_leaks=0"}).Json();
    CHECK(Int(report["jobs"]["run"]) == 2);
    CHECK(Int(report["remote"]["sent"]) == 0);
    REQUIRE(report["diagnostics"].Items().size() == 1);
    CHECK(report["diagnostics"].Items()[0]["severity"].Text() == "note");
    CHECK_CONTAINS(report["diagnostics"].Items()[0]["message"].Text(), "'sh' " + cause + ", so its jobs run");
    std::this_thread::sleep_for(std::chrono::milliseconds(40));
  }
}

TEST_CASE("--watch follows what a tool read, after a failure too, and comes to rest when it cannot") {
  const ToolProject project("echo >>runs; cat part >$2 && if [ -e count ]; then cat count; echo >>count; fi");
  const Child watch = project.Start({AssetcBinary(), "build", "--watch"});
  const auto ships = [&](const std::string& text) {
    return Eventually([&] { return project.Product("a.in") == text; });
  };
  REQUIRE(Eventually([&] { return watch.ErrSoFar().find("exited with code") != std::string::npos; }));
  project.Write("part", "1");
  CHECK(ships("1"));
  project.Write("count", "");
  project.Write("part", "2");
  CHECK(ships("2"));
  const size_t runs = project.Read("runs").size();
  std::this_thread::sleep_for(std::chrono::milliseconds(900));
  CHECK(project.Read("runs").size() <= runs + 1);
}

TEST_CASE("with trace = false, the key covers the inputs") {
  const ToolProject project("cat lib/*.txt hidden >$2", "",
                            "trace = false\ninputs = ['tool.sh', 'lib/*.txt']");
  for (const char* file : {"lib/1.txt", "hidden"}) project.Write(file, "");
  CHECK(project.ReasonAfter("lib/1.txt", "1") == "the files that match 'lib/*.txt' changed");
  CHECK(project.ReasonAfter("lib/2.txt", "2") == "the files that match 'lib/*.txt' changed");
  CHECK(project.ReasonAfter("hidden", "h").empty());
  CHECK(project.Product("a.in") == "12");
}

TEST_CASE("a compiler's headers are followed, and a failure for want of one is not remembered") {
  const std::string ending = GENERATE("]", ", '-MMD', '-MP', '-MF', '{depfile}']\ntrace = false");
  const ExplainedTree project({{"a.c", "#include \"my part$.h\"\nVALUE"}, {"b.c", "other"}});
  project.Write("assetc.toml", "[[commands]]\nmatch = '*.c'\nrun = ['" ASSETC_CXX
                               "', '-xc', '-E', '-P', '-I', 'include', '{input}'" +
                                   ending);
  project.Write("include/unused.h", "");
  CHECK_CONTAINS(project.Messages(), "a.c:1:10: error: ");
  project.Write("include/my part$.h", "#define VALUE 1");
  CHECK(project.Ran() == Reran{"a.c"});
  project.Settle();
  project.Write("include/my part$.h", "#define VALUE 2");
  CHECK(project.Ran() == Reran{"a.c"});
  CHECK(project.Product("a.c") == "2\n");
}

TEST_CASE("a depfile may leave blanks unescaped, and may list an absent file only with a rule for it") {
  const ToolProject project("cat 'my own part.h' >$2; cp rules $3", ", '{depfile}'", "trace = false");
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

TEST_CASE("a daemon that a traced tool leaves is killed") {
  const ToolProject project(
      "setsid sh -c 'echo $$ >pid; echo up; exec sleep 60' | head -n1 >$2 &\n"
      "until [ -s $2 ]; do sleep 0.01; done");
  project.Build();
  CHECK(project.ProcessEnds("pid"));
}

TEST_CASE("a traced tool gets its signals, and can stop and continue its children") {
  const ToolProject project(
      "trap 'echo caught >>$2' USR1; kill -s USR1 $$\n"
      "sh -c 'kill -s STOP $$; echo second >>$0' $2 &\n"
      "sleep 0.1; echo first >>$2; while kill -s CONT $! 2>/dev/null; do sleep 0.01; done");
  project.Build();
  CHECK(project.Product("a.in") == "caught\nfirst\nsecond\n");
}

TEST_CASE("a tool gets none of assetc's descriptors") {
  const ToolProject project("cat <&7 >$2");
  CHECK_CONTAINS(project.Run({"sh", "-c", "exec $0 build 7<assetc.toml", AssetcBinary()}).err,
                 "exited with code");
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
  const bool traced = GENERATE(false, true);
  CAPTURE(file, read_first, traced);
  const std::string read = "cat $1 $3 lib/input.txt listed.txt >$2\n";
  const std::string pause = "echo >started; until true 2>/dev/null >go/on; do sleep 0.01; done\n";
  const ToolProject project(
      (read_first ? read + pause : pause + read) + (traced ? "" : "echo 'x: listed.txt' >$4"),
      traced ? ", 'named.txt'" : ", 'named.txt', '{depfile}'",
      traced ? "" : "trace = false\ninputs = ['lib', 'named.txt']");
  for (const char* path : {"named.txt", "lib/input.txt", "listed.txt"}) project.Write(path, "a");
  Child build = project.Start({AssetcBinary(), "build"});
  REQUIRE(project.Wrote("started"));
  project.Write(file, "b");
  project.Write("go/on", "");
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
  CHECK_CONTAINS(said("run = ['true']\ntrace = false"), "assetc.toml:4:9: error: with trace = false, list");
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
