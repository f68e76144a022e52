#include "host.h"

extern "C" int Semihost(int operation, const void* argument);

namespace host {
namespace {

enum Operation {
  kOpen = 0x01,
  kClose = 0x02,
  kWriteCharacter = 0x03,
  kRead = 0x06,
  kSeek = 0x0a,
  kExit = 0x20
};

int Call(Operation operation, uintptr_t first, uintptr_t second = 0, uintptr_t third = 0) {
  const uintptr_t arguments[] = {first, second, third};
  return Semihost(operation, arguments);
}

char path[1024];

}  // namespace

void Print(std::string_view text) {
  for (const char& c : text) Semihost(kWriteCharacter, &c);
}

void Print(size_t number) {
  if (number >= 10) Print(number / 10);
  Print({&"0123456789"[number % 10], 1});
}

void Exit(bool success) {
  constexpr uintptr_t kApplicationExit = 0x20026;
  for (;;) Call(kExit, kApplicationExit, success ? 0 : 1);
}

bool ReadFile(std::string_view folder, std::string_view file, uint64_t offset, void* buffer, size_t size) {
  constexpr uintptr_t kReadBinary = 1;
  if (folder.size() + file.size() + 2 > sizeof path) return false;
  size_t length = 0;
  for (const char c : folder) path[length++] = c;
  path[length++] = '/';
  for (const char c : file) path[length++] = c;
  path[length] = '\0';
  const int opened = Call(kOpen, reinterpret_cast<uintptr_t>(path), kReadBinary, length);
  if (opened < 0) return false;
  const auto handle = static_cast<uintptr_t>(opened);
  const bool read = Call(kSeek, handle, static_cast<uintptr_t>(offset)) == 0 &&
                    Call(kRead, handle, reinterpret_cast<uintptr_t>(buffer), size) == 0;
  Call(kClose, handle);
  return read;
}

}  // namespace host
