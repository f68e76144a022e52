// The tables for one #version take longer than a hundred shaders, and glslang makes them under a global lock.
// It has a table for each of 14 stages, and all of them share one level, which holds nearly every function.
// For each stage it goes over that level again, to give the functions their operators and to make them
// read-only. The linker sends those two calls here, where only the first of each is passed on. Without that
// the builder is slower, and writes the same bytes.
#include "builders/shader/prepare.h"

#include <glslang/Public/ShaderLang.h>

#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace assetc::builders::shader {
namespace {

// By the address of a glslang::TSymbolTableLevel.
struct DoneToLevels {
  std::unordered_map<const void*, std::unordered_map<std::string_view, int>> operators;
  std::unordered_set<const void*> sealed;
};
thread_local DoneToLevels done_to_levels;

}  // namespace

#ifdef ASSETC_GLSLANG_RELATE
void RelateToOperator(void* level, const char* name, int operation) asm("__real_" ASSETC_GLSLANG_RELATE);
void RelateToOperatorOnce(void* level, const char* name, int operation) asm("__wrap_" ASSETC_GLSLANG_RELATE);
void SealLevel(void* level) asm("__real_" ASSETC_GLSLANG_SEAL);
void SealLevelOnce(void* level) asm("__wrap_" ASSETC_GLSLANG_SEAL);

// A level has all its functions by now, and `name` is a literal.
void RelateToOperatorOnce(void* level, const char* name, int operation) {
  const auto [entry, is_new] = done_to_levels.operators[level].try_emplace(name, operation);
  if (!is_new && entry->second == operation) return;
  entry->second = operation;
  RelateToOperator(level, name, operation);
}

void SealLevelOnce(void* level) {
  // These are copies. The levels that got the operators are about to be freed, and their addresses reused.
  done_to_levels.operators.clear();
  if (done_to_levels.sealed.insert(level).second) SealLevel(level);
}
#endif

void PrepareGlslang() {
  // Never finalized, as the tables serve every later build too.
  [[maybe_unused]] static const bool kStarted = glslang::InitializeProcess();
  done_to_levels = {};
}

}  // namespace assetc::builders::shader
