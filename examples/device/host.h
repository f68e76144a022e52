// The debugger's console and files, through Arm semihosting. The files stand in for an SD card.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace host {

void Print(std::string_view text);
void Print(size_t number);
[[noreturn]] void Exit(bool success);
// Whether it read all `size` bytes.
bool ReadFile(std::string_view folder, std::string_view file, uint64_t offset, void* buffer, size_t size);

}  // namespace host
