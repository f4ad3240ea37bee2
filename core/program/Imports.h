#pragma once
#include "core/program/Runtime.h"

/// Which library answers each call that a program makes.
namespace wb::program {
/// Ours for the simulator, in the order in which they must be loaded.
std::vector<Path> simulatorLibrariesFor(const CompiledProgram& program);
/// Loads what a program that was linked against nothing will call. Fails if a GPU needs one that is absent.
Result<> loadLibrariesFor(Runtime& runtime);
/// The first of its imports that is neither defined nor one of NVIDIA's.
std::optional<std::string> undefinedImportOf(const CompiledProgram& program);
/// In the program's own code: on the simulator, a call that it lacks now gives a finding. On a GPU, clocks leave out
/// the time that we take.
void redirectImports(Runtime& runtime);
} // namespace wb::program
