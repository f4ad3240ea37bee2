#pragma once
#include "core/program/Streams.h"

/// Reports work that nothing orders. Managed and pinned memory is protected while work on it is pending, so the host
/// faults if it comes too early.
namespace wb::program {
class Runtime;

Streams::Handlers synchronizationChecks(Runtime& runtime);
/// For a fault in host code. If it is one of these, or an overrun of such memory, the program can go on.
bool handleHostTouch(Runtime& runtime, const void* address, bool isWrite);
} // namespace wb::program
