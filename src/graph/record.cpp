#include "graph/record.h"

#include <algorithm>

namespace assetc::tool {
namespace {

void EncodeProduct(FlatWriter& writer, ProductRecord& out, const sdk::Product& product) {
  writer.Set(out.key, product.key);
  writer.Set(out.type, product.type);
  writer.Set(out.extension, product.extension);
  writer.Set(out.names, product.names, [&](Text& text, const std::string& name) { writer.Set(text, name); });
  writer.Set(out.symbols, product.symbols);
  writer.Set(out.references, product.references,
             [&](ReferenceRecord& record, const sdk::Reference& reference) {
               writer.Set(record.target, reference.target);
               writer.Set(record.scope, reference.scope);
               writer.Set(record.second_path, reference.second_path);
               record.flags = reference.flags;
               record.position = reference.position;
               record.by = reference.by;
               record.need = reference.need;
               record.fallback = reference.fallback;
             });
  out.declares_pack = product.declares_pack;
}

void EncodeJob(FlatWriter& writer, JobRecord& out, const sdk::Job& job, const Content*& contents) {
  writer.Set(out.key, job.key);
  writer.Set(out.fingerprint, job.fingerprint);
  writer.Set(out.parameters, job.parameters);
  writer.Set(out.products, job.products, [&](ProductRecord& record, const sdk::Product& product) {
    record.content = *contents++;
    EncodeProduct(writer, record, product);
  });
  writer.Set(out.dependencies, job.dependencies,
             [&](JobDependencyRecord& record, const sdk::JobDependency& other) {
               writer.Set(record.source, other.source);
               writer.Set(record.job, other.job);
               record.position = other.position;
               record.kind = other.kind;
             });
  out.microseconds = job.microseconds;
  out.memory_bytes = job.memory_bytes;
}

uint16_t TraitsOf(const Record& record) {
  unsigned traits = 0;
  const auto note = [&](Trait trait, bool holds) { traits |= holds ? unsigned{trait} : 0U; };
  note(kHasMessages, !record.messages.empty());
  note(kHasSourceDependencies, !record.source_dependencies.empty());
  for (const Observation& observation : record.observations)
    note(kAsksForTags,
         observation.question == Question::kPlatform && observation.subject.View().starts_with("has "));
  for (const JobRecord& job : record.jobs) {
    note(kHasJobDependencies, !job.dependencies.empty());
    note(kHasHeavyJobs, job.IsHeavy());
    for (const ProductRecord& product : job.products) {
      note(kHasReferences, !product.references.empty());
      note(kHasSymbols, !product.symbols.empty());
      note(kDeclaresPack, product.declares_pack);
      for (const ReferenceRecord& reference : product.references) {
        note(kHasSecondPaths, !reference.second_path.empty());
        note(kUsesWildcards, reference.by == sdk::Reference::By::kWildcard);
        note(kUsesSymbols, reference.by == sdk::Reference::By::kSymbol);
        note(kUsesFileNames, reference.by == sdk::Reference::By::kFileName);
      }
    }
  }
  return static_cast<uint16_t>(traits);
}

}  // namespace

bool JobRecord::IsHeavy() const {
  return std::ranges::any_of(products, [](const ProductRecord& product) {
    return product.content.place == Content::Place::kPending;
  });
}

void EncodeMessages(FlatWriter& writer, List<MessageRecord>& out, const Diagnostics& messages) {
  writer.Set(out, messages, [&](MessageRecord& record, const Diagnostic& message) {
    writer.Set(record.text, message.message);
    writer.Set(record.path, message.file);
    record.position = message.position;
    record.severity = message.severity;
  });
}

const Record& Encode(const Draft& draft) {
  return Record::In(FlatWriter::Write<Record>([&](FlatWriter& writer, Record& out) {
    out.failed = CountOf(draft.messages, Severity::kError) > 0;
    out.ships = draft.ships;
    const Content* contents = draft.contents.data();
    writer.Set(out.jobs, draft.jobs,
               [&](JobRecord& record, const sdk::Job& job) { EncodeJob(writer, record, job, contents); });
    writer.Set(out.builder, draft.builder);
    writer.Set(out.observations, draft.observations,
               [&](Observation& record, const Draft::Observed& observed) {
                 record.answer = observed.answer;
                 record.question = observed.question;
                 writer.Set(record.subject, observed.subject);
               });
    EncodeMessages(writer, out.messages, draft.messages);
    writer.Set(out.source_dependencies, draft.source_dependencies,
               [&](SourceDependencyRecord& record, const sdk::SourceDependency& dependency) {
                 writer.Set(record.target, dependency.target);
                 record.position = dependency.position;
                 record.by = dependency.by;
               });
    out.traits = TraitsOf(out);
    out.size = static_cast<uint32_t>(writer.Size());
  }));
}

}  // namespace assetc::tool
