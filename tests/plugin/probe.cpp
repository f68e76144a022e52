// A plugin whose .job files spell out what to declare, one "VERB WORD WORD" a line, and what to do when they
// run. It notes what happens to it in probe.log, in the current folder.
#include <assetc/plugin.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

namespace {

namespace fs = std::filesystem;
using namespace assetc::sdk;

// Tests make a second plugin by changing this in a copy of the module.
constexpr const char* kName = "probe-one";

struct Line {
  std::string verb, a, b;
  Position at;
};

std::vector<Line> LinesOf(std::string_view text) {
  std::vector<Line> lines;
  std::istringstream in{std::string(text)};
  for (std::string raw; std::getline(in, raw);) {
    Line line{.at = {static_cast<uint32_t>(lines.size() + 1), 1}};
    std::istringstream(raw) >> line.verb >> line.a >> line.b;
    lines.push_back(line);
  }
  return lines;
}

void Log(const std::string& event) { std::ofstream("probe.log", std::ios::app) << event + "\n"; }

std::string Setting(const char* name, const char* otherwise) {
  return std::getenv(name) != nullptr ? std::getenv(name) : otherwise;
}

// Behind the context's back, so that only a declared dependency can notice a change.
std::string Peek(const fs::path& path) {
  std::ostringstream text;
  if (fs::is_regular_file(path)) text << std::ifstream(path).rdbuf();
  if (!fs::is_directory(path)) return text.str();
  std::vector<fs::path> entries(fs::directory_iterator(path), {});
  std::ranges::sort(entries);
  std::string all;
  for (const fs::path& entry : entries) all += entry.filename().string() + Peek(entry);
  return all;
}

std::string Noise(size_t size) {
  std::string bytes(size, '\0');
  uint64_t state = 1;
  for (char& byte : bytes) byte = static_cast<char>((state = state * 6364136223846793005U + 1) >> 56);
  return bytes;
}

bool WaitFor(const std::function<bool()>& ready) {
  for (int i = 0; i < 10'000 && !ready(); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  return ready();
}

void Declare(const Line& line, Job& job, PlanContext& context) {
  const auto& [verb, a, b, at] = line;
  using Kind = JobDependency::Kind;
  if (verb == "product") job.products.push_back({.key = a});
  if (verb == "extension") job.products.back().extension = a;
  if (verb == "light") job.products.back().bytes = std::string(context.Read(a).value_or(""));
  if (verb == "parameter") job.parameters["p"] = a;
  if (verb == "print") job.fingerprint = context.Read(a).value_or("");
  if (verb == "cost") job.microseconds = std::stoull(a);
  if (verb == "memory") job.memory_bytes = std::stoull(a) << 20;
  if (verb == "decline") context.Decline();
  if (verb == "source") context.AddSourceDependency({SourceDependency::By::kPath, a, at});
  if (verb == "source-guid") context.AddSourceDependency({SourceDependency::By::kGuid, a, at});
  if (verb == "source-wildcard") context.AddSourceDependency({SourceDependency::By::kWildcard, a, at});
  if (verb == "fingerprint") job.dependencies.push_back({Kind::kFingerprint, a, b, at});
  if (verb == "order") job.dependencies.push_back({Kind::kOrder, a, b, at});
  if (verb == "products") job.dependencies.push_back({Kind::kProducts, a, b, at});
  const std::map<std::string, Reference::By> references = {{"ref", Reference::By::kPath},
                                                           {"ref-guid", Reference::By::kGuid},
                                                           {"ref-file", Reference::By::kFile},
                                                           {"ref-wildcard", Reference::By::kWildcard}};
  if (!references.contains(verb)) return;
  job.products.back().references.push_back(
      {.by = references.at(verb), .target = a, .position = at, .flags = b.empty() ? 0 : std::stoull(b)});
}

// Returns what the line adds to the product.
std::string Act(const Line& line, JobContext& context) {
  const auto& [verb, a, b, at] = line;
  if (verb == "text") return a;
  if (verb == "fill") return std::string(std::stoull(a), b.at(0));
  if (verb == "noise") return Noise(std::stoull(a));
  if (verb == "peek") return Peek(a);
  if (verb == "read") return std::string(context.Read(a).value_or("(absent)"));
  if (verb == "take") return std::string(context.ReadProduct(a).value_or("(hidden)"));
  if (verb == "setting") return context.Settings("probe")[a].Text();
  if (verb == "has-tag") return context.HasPlatformWithTag(a) ? "yes" : "no";
  if (verb == "has-platform") return context.HasPlatform(a) ? "yes" : "no";
  if (verb == "late-ref") context.AddReference("", {.target = a});
  if (verb == "copy") context.CopySource("");
  if (verb == "note") context.Note(a);
  if (verb == "warn") context.Warning(at, a);
  if (verb == "throw") throw std::runtime_error(a);
  if (verb == "throw-int") throw 7;
  if (verb == "sleep") std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(a)));
  if (verb == "wait") WaitFor([&] { return context.Cancelled() || fs::exists(line.a); });
  if (verb == "temp")
    Log("temp " + context.TempFolder() + (fs::is_empty(context.TempFolder()) ? " empty" : " used"));
  if (verb == "temp") std::ofstream(context.TempFolder() + "/litter") << "x";
  if (verb != "meet") return "";
  std::atomic<int> arrived = 0;
  std::atomic<int> met = 0;
  context.ParallelFor(2, [&](size_t) {
    ++arrived;
    met += WaitFor([&] { return arrived == 2; }) ? 1 : 0;
  });
  return std::to_string(met);
}

class Probe : public Builder {
 public:
  BuilderInfo Info() const override {
    if (Setting("PROBE_FAIL", "") == "info") throw std::runtime_error("no info today");
    return {Setting("PROBE_NAME", kName), "1", {"*.job", "claimed/**"}, {"probe"}};
  }

  void CreateJobs(PlanContext& context) const override {
    std::vector<Job> jobs = {{.products = {{}}}};
    for (const Line& line : LinesOf(context.Source())) {
      if (line.verb == "plan-slowly") {
        Log("plan");
        std::this_thread::sleep_for(std::chrono::milliseconds(30));
        Log("planned");
      }
      if (line.verb == "only-on" && !context.HasPlatformWithTag(line.a)) break;
      if (line.verb == "job") jobs.push_back({.key = line.a, .products = {{.key = line.a}}});
      Declare(line, jobs.back(), context);
    }
    for (Job& job : jobs) context.AddJob(std::move(job));
  }

  void ProcessJob(JobContext& context) const override {
    const std::string name = std::string(context.SourcePath()).append(context.JobKey());
    Log("start " + name);
    std::string job;
    std::string product;
    for (const Line& line : LinesOf(context.Source())) {
      if (line.verb == "job") job = line.a;
      if (line.verb == "job" || line.verb == "product") product = line.a;
      if (job != context.JobKey()) continue;
      if (line.verb == "parameter") context.Write(product, context.Parameter("p"));
      if (line.verb == "name") context.Write(product, kName);
      context.Write(product, "");
      const std::string bytes = Act(line, context);
      if (!bytes.empty()) context.Write(product, bytes);
    }
    Log((context.Cancelled() ? "cancelled " : "end ") + name);
  }

  void Shutdown() override {
    Log("shutdown");
    if (Setting("PROBE_FAIL", "") == "shutdown") throw std::runtime_error("not yet");
  }
};

}  // namespace

ASSETC_PLUGIN(builders) { builders.push_back(std::make_unique<Probe>()); }
