#include "build/receipt.h"

#include <algorithm>
#include <cstring>

#include "build/tool_digest.h"

namespace assetc::tool {
namespace {

uint64_t ReceiptChecksum(std::string_view bytes) { return HashShort(bytes, ToolDigest().low ^ BootId()); }

}  // namespace

// A flat record, followed in its file by the checksum.
struct Receipt::Note {
  struct File {
    Text name;
    Stamp stamp;
  };
  struct Fact {
    Text subject;
    uint64_t token;
    Question question;
  };

  Hash key;
  uint64_t assets, left_out, left_out_bytes, bytes, packs, jobs;
  List<File> files;
  List<Fact> facts;
  List<MessageRecord> messages;
};

Receipt::Receipt(const Cache& cache, const std::string& output_folder)
    : path_(cache.StatePath("receipt-" + HashBytes(output_folder).Hex().substr(0, 16))),
      folder_(output_folder) {
  if (const std::optional<File> file = File::TryOpenToRead(path_)) bytes_ = file->ReadAll();
  const size_t size = bytes_.size() - sizeof(uint64_t);
  if (bytes_.size() < sizeof(Note) + sizeof(uint64_t) ||
      !bytes_.ends_with(BytesOf(ReceiptChecksum({bytes_.data(), size})))) {
    bytes_.clear();
  }
}

std::vector<OutputFile> Receipt::Output() const {
  std::vector<OutputFile> files;
  if (bytes_.empty()) return files;
  for (const Note::File& file : reinterpret_cast<const Note*>(bytes_.data())->files) {
    files.push_back({std::string(file.name.View()), file.stamp});
  }
  return files;
}

std::optional<PlatformReport> Receipt::Redeem(const Hash& key, Outside& outside) const {
  const auto* note = reinterpret_cast<const Note*>(bytes_.data());
  if (bytes_.empty() || note->key != key || OutputFolder::HasLeftovers(folder_)) return std::nullopt;
  const auto file_holds = [&](const Note::File& file) {
    return StampOf(std::string(folder_).append("/").append(file.name.View())).value_or(Stamp()).digest ==
           file.stamp.digest;
  };
  const auto fact_holds = [&](const Note::Fact& fact) {
    return outside.Ask(fact.question, fact.subject.View()).Token() == fact.token;
  };
  if (!std::ranges::all_of(note->files, file_holds) || !std::ranges::all_of(note->facts, fact_holds))
    return std::nullopt;

  PlatformReport report{"",          folder_,    true, note->assets, note->left_out, note->left_out_bytes,
                        note->bytes, note->packs};
  report.jobs.cached = note->jobs;
  for (const MessageRecord& message : note->messages) {
    report.diagnostics.push_back({message.severity, std::string(message.path.View()), message.position,
                                  std::string(message.text.View())});
  }
  return report;
}

void Receipt::Write(const std::optional<Hash>& key, const Outside& outside, const PlatformReport& report,
                    const std::vector<OutputFile>& output) const {
  const std::string_view bytes = FlatWriter::Write<Note>([&](FlatWriter& writer, Note& note) {
    note.key = key.value_or(Hash());
    note.assets = report.assets;
    note.left_out = report.left_out;
    note.left_out_bytes = report.left_out_bytes;
    note.bytes = report.bytes;
    note.packs = report.packs;
    note.jobs = report.jobs.run + report.jobs.cached;
    writer.Set(note.files, output, [&](Note::File& out, const OutputFile& file) {
      writer.Set(out.name, file.name);
      out.stamp = file.stamp;
    });
    writer.Set(note.facts, outside.Asked(), [&](Note::Fact& out, const Outside::Facts::value_type& fact) {
      out.question = fact.first.first;
      writer.Set(out.subject, fact.first.second);
      out.token = fact.second.Token();
    });
    EncodeMessages(writer, note.messages, report.diagnostics);
  });
  AtomicFile file(path_);
  file.Write(bytes);
  file.Write(BytesOf(ReceiptChecksum(bytes)));
  file.Commit();
}

}  // namespace assetc::tool
