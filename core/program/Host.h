#pragma once
#include "core/program/ProgramJob.h"

namespace wb {
/// Loads the program into this process and calls its main(). However that ends, by returning, by exit() or by a crash,
/// `reply` is called once, and then the process ends. It returns only if the program could not be started.
Error runProgram(const ProgramRequest& request, Device& device, const std::function<void(const ProgramReply&)>& reply);
} // namespace wb
