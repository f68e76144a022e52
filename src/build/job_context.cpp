#include "build/job_context.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "build/context.h"
#include "build/program_reads.h"
#include "build/program_run.h"

namespace assetc::tool {
namespace {

class JobRecorder : public RecordingContext<sdk::JobContext> {
 public:
  JobRecorder(const World& world, const Catalog& catalog, uint32_t job, const std::vector<uint32_t>& awaited,
              const Hash& key)
      : RecordingContext(world, catalog.Jobs()[job].source, {}),
        key_(key),
        catalog_(catalog),
        job_(*catalog.Jobs()[job].record),
        awaited_(awaited),
        writers_(job_.products.size()) {
    draft_.jobs.emplace_back();
    for (const ProductRecord& product : job_.products) {
      numbers_.emplace(product.key.View(), draft_.contents.size());
      draft_.jobs[0].products.push_back({.extension = std::string(product.extension.View())});
      draft_.contents.push_back(product.content);
    }
  }
  ~JobRecorder() override {
    for (const std::string& folder : folders_) RemoveTree(folder);
  }

  std::string_view JobKey() const override { return job_.key.View(); }

  std::string_view Parameter(std::string_view name) const override {
    for (const TextPair& parameter : job_.parameters) {
      if (parameter.name.View() == name) return parameter.value.View();
    }
    return {};
  }

  size_t ReadSource(uint64_t offset, std::span<char> out) override {
    constexpr uint64_t kMaxLoadedWhole = uint64_t{4} << 20;
    if (offset >= SourceSize()) return 0;
    if (loaded_ || SourceSize() <= kMaxLoadedWhole) return Source().copy(out.data(), out.size(), offset);
    return Guarded([&] {
      const tool::Source& source = world_.inputs.sources[source_];
      if (!source_file_) {
        source_file_ = File::TryOpenToRead(SourceOnDisk());
        if (!source_file_ || source_file_->GetStamp().digest != source.stamp.digest)
          throw InputChanged{source.disk_path};
      }
      const size_t size = std::min<uint64_t>(out.size(), SourceSize() - offset);
      if (source_file_->ReadAt(offset, out.data(), size) != size) throw InputChanged{source.disk_path};
      return size;
    });
  }

  void Write(std::string_view product, std::string_view bytes) override {
    std::optional<ContentWriter>& writer = writers_[NumberOf(product)];
    if (!writer) writer.emplace(world_.cache.GetStore(), SourceSize());
    Guarded([&] { writer->Write(bytes); });
  }

  void CopySource(std::string_view product) override {
    const size_t number = NumberOf(product);
    writers_[number].reset();
    draft_.contents[number] = ContentOfSource();
    draft_.jobs[0].products[number].extension.clear();
  }

  void AddReference(std::string_view product, sdk::Reference reference) override {
    Clean(reference);
    draft_.jobs[0].products[NumberOf(product)].references.push_back(std::move(reference));
  }

  std::optional<std::string_view> ReadProduct(std::string_view path) override {
    const uint32_t node = catalog_.Find(Resolve(path));
    if (node == kNone || std::ranges::find(awaited_, catalog_[node].job) == awaited_.end())
      return std::nullopt;
    std::string& bytes = products_read_.emplace_back();
    Guarded([&] {
      tool::ReadProduct(world_, catalog_[node].Latest().content, catalog_[node].source,
                        [&](std::string_view piece) { bytes.append(piece); });
    });
    const size_t size = bytes.size();
    return std::string_view(bytes.append(sdk::kReadPadding, '\0')).substr(0, size);
  }

  std::string TempFolder() override {
    if (temp_folder_.empty()) temp_folder_ = NewFolder();
    return temp_folder_;
  }

  void ParallelFor(size_t count, const std::function<void(size_t)>& body) override {
    world_.workspace.pool.ParallelFor(count, body);
  }

  sdk::ProgramResult Run(const sdk::Program& program) override {
    Observe(Question::kProgram, program.arguments.at(0));
    for (const std::string& name : program.environment) Observe(Question::kEnvironment, name);
    if (!program_started_ns_) program_started_ns_ = WallClockNs();
    AccessObserver observer;
    if (program.trace) {
      traced_ = program.arguments[0];
      observer = [this](const Access& access) { reads_.See(access); };
    }
    return Guarded([&] { return RunProgram(program, world_.workspace.project, NewFolder(), observer); });
  }

  std::string SourceFile() override {
    Observe(Question::kSourceFile, "");
    std::string file = world_.inputs.sources.Shown(world_.inputs.sources[source_]);
    reads_.SetSource(file);
    return file;
  }

  bool UseFile(std::string_view file) override {
    std::string path(file);
    if (path.starts_with('/')) path = reads_.PastOwnPlaces(path, true);
    if (reads_.IsScratch(path)) return true;
    const std::string subject = PortablePath(world_.workspace.project, path);
    Observe(Question::kProjectFile, subject);
    return !world_.inputs.outside.Ask(Question::kProjectFile, subject).file.empty();
  }

  size_t UseFiles(std::string_view pattern) override {
    Observe(Question::kProjectGlob, std::string(pattern));
    return world_.inputs.outside.Ask(Question::kProjectGlob, pattern).matches.size();
  }

  std::string OutputFolder() override {
    if (output_folder_.empty()) {
      output_folder_ = Guarded([&] { return stable_folder_.emplace(key_).Path(); });
      if (output_folder_.empty()) output_folder_ = NewFolder();
      reads_.SetOutputFolder(output_folder_);
    }
    return output_folder_;
  }

  // Null if the job has to run again, because it cannot be told what its program read.
  const Draft* Process(bool last_try) {
    const Registry::Entry& entry = *world_.workspace.registry.Named(catalog_.PlanOf(source_).builder.View());
    draft_.builder = entry.info.name;
    Invoke([&] { entry.builder->ProcessJob(*this); });
    const bool failed = Failed();
    for (size_t i = 0; i < writers_.size() && !failed; ++i) {
      if (writers_[i]) draft_.contents[i] = writers_[i]->Finish();
      if (draft_.contents[i].place != Content::Place::kPending) continue;
      Error({}, fmt::format("the builder '{}' did not write the product '{}'", entry.info.name,
                            job_.products[i].key.empty() ? SourcePath() : job_.products[i].key.View()));
    }
    if (program_started_ns_ && Failed()) draft_.transient = true;
    if (const std::optional<std::string> file = DoubtfulInput()) {
      if (last_try) throw InputChanged{*file};
      return nullptr;  // The next run starts with that file's hash known.
    }
    return AddTracedReads(entry, last_try) ? &Finish() : nullptr;
  }

 private:
  std::string SourceOnDisk() const {
    const tool::Source& source = world_.inputs.sources[source_];
    return world_.workspace.project.source_roots[source.root].folder + "/" + source.disk_path;
  }

  // A program and ReadSource read from the disk, and not the bytes that were hashed. This throws if they have
  // changed since. It names a file for which that cannot be told, because it is new and only a depfile
  // revealed it.
  std::optional<std::string> DoubtfulInput() const {
    if ((!program_started_ns_ && !source_file_) || draft_.transient) return std::nullopt;
    const tool::Source& source = world_.inputs.sources[source_];
    if (StampOf(SourceOnDisk()).value_or(Stamp()).digest != source.stamp.digest)
      throw InputChanged{source.disk_path};
    world_.inputs.reader.Stream(source_, [](std::string_view) {});
    if (!program_started_ns_) return std::nullopt;
    Outside& outside = world_.inputs.outside;
    for (const auto& [question, subject, answer] : draft_.observations) {
      if (question < Question::kProjectFile || question == Question::kEnvironment) continue;
      const Outside::Fact& fact = outside.Ask(question, subject);
      const Outside::Fact now = outside.Look(question, subject);
      if (now.Token() != fact.Token() || now.answer != fact.answer) throw InputChanged{subject};
      const bool old = !fact.file.empty() && fact.stamp.SettledAt(*program_started_ns_);
      if (fact.asked_ns > *program_started_ns_ && !old) return subject;
    }
    return std::nullopt;
  }

  // False if one changed under the program. A failed job gets them too, so that --watch sees its fix.
  bool AddTracedReads(const Registry::Entry& builder, bool last_try) {
    if (traced_.empty()) return true;
    ProgramReads::Summary reads = reads_.Summarize();
    if (!reads.changed.empty() && !last_try) return false;
    if (!reads.changed.empty()) reads.unseen = fmt::format("reads '{}', which keeps changing", reads.changed);
    if (!reads.unseen.empty() || draft_.transient) world_.inputs.outside.Overlook(reads.restless);
    std::ranges::move(reads.observations, std::back_inserter(draft_.observations));
    if (reads.unseen.empty() || draft_.transient) return true;
    Observe(Question::kUnseen, reads.unseen);
    // At the config, so that a thousand jobs say it once. It is no fault of the assets for --strict to fail.
    Report(Severity::kNote, {},
           fmt::format("'{}' {}, so its jobs run in every build{}", traced_, reads.unseen,
                       builder.command != nullptr
                           ? "; to reuse them, set trace = false and list what it reads in 'inputs'"
                           : ""),
           "/" + std::string(kConfigName));
    return true;
  }

  std::string NewFolder() {
    return folders_.emplace_back(Guarded([&] { return world_.cache.MakeTempFolder(); }));
  }

  size_t NumberOf(std::string_view product) const {
    const auto found = numbers_.find(product);
    if (found == numbers_.end())
      throw tool::Error(fmt::format("the job has no product with the key '{}'", product));
    return found->second;
  }

  const Hash key_;
  const Catalog& catalog_;
  const JobRecord& job_;
  const std::vector<uint32_t>& awaited_;
  std::unordered_map<std::string_view, size_t> numbers_;
  std::vector<std::optional<ContentWriter>> writers_;
  std::deque<std::string> products_read_;
  std::vector<std::string> folders_;
  std::string temp_folder_;
  std::string output_folder_;
  std::optional<StableFolder> stable_folder_;
  std::optional<File> source_file_;
  std::optional<int64_t> program_started_ns_;
  std::string traced_;  // The name of the program, if one was traced.
  ProgramReads reads_{world_.workspace.project, world_.inputs.outside, world_.cache.Folder()};
};

}  // namespace

void ReadProduct(const World& world, const Content& content, uint32_t source, const ByteSink& sink) {
  if (content.place == Content::Place::kSource) {
    world.inputs.reader.Stream(source, sink);
  } else if (!world.cache.GetStore().ReadContent(content, sink)) {
    throw ProductLost{};
  }
}

const Record* ProcessJob(const World& world, Calls& calls, const Call& call, const Catalog& catalog,
                         uint32_t job, const std::vector<uint32_t>& awaited) {
  constexpr int kMaxRuns = 3;
  for (int run = 1;; ++run) {
    JobRecorder recorder(world, catalog, job, awaited, call.Key(world.inputs.sources));
    const Draft* draft = recorder.Process(run == kMaxRuns);
    if (draft != nullptr) return calls.Keep(call, *draft, world.cache.GetStore());
  }
}

}  // namespace assetc::tool
