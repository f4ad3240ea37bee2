#pragma once
#include "core/worker/Channel.h"

/// A program's life in a run worker. However it ends, by returning, by exit() or by a crash, one ProgramReply is sent,
/// and then the process ends.
namespace wb::program {
/// Loads the program into this process and calls its main(). Returns only if it could not be started.
Error runProgram(const ProgramRequest& request, Device& device, Channel& channel);
/// Replaces this process with a binary, in which startPreloaded() goes on. Returns only if that failed.
Error execProgram(const ExecRequest& request);
void startPreloaded();
[[noreturn]] void endProgram(int status);
/// A program takes its first GPU to be device 0. Call before the driver starts.
void showOnly(const DeviceInfo& device);
} // namespace wb::program
