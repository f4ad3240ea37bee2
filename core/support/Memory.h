#pragma once
#include <cstdint>
#include <sys/types.h>

namespace wb {
/// What can still be had before the kernel starts killing processes, within this one's control group too.
uint64_t availableMemoryBytes();
uint64_t residentBytesOf(pid_t process);
} // namespace wb
