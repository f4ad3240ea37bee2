#pragma once
#include "core/compile/Compilation.h"
#include "core/source/Kernels.h"

/// What a program's sources tell its runtime: the names and types of allocations, kernels' parameters and variables.
namespace wb {
/// Finds the declarations behind kernels' symbols.
class KernelMatcher {
public:
    explicit KernelMatcher(const Translation& translation) : m_kernels(choicesOf(translation)) {}

    /// `function` is demangled. Nothing if it is no kernel of this source.
    std::optional<KernelChoice> match(std::string_view function) const;

private:
    std::vector<KernelChoice> m_kernels;
};

/// It has only a name if its parameters cannot be worked out. Then only its buffers go without their types.
Signature signatureInProgram(const ParsedSource& source, const KernelChoice& kernel, const CompileOptions& options);
/// Adds the calls and variables of one source, and the signatures of those among `program.kernels` that it declares.
void describeSource(const ParsedSource& source, const CompileOptions& options, CompiledProgram& program);
/// Of a binary that the user has built. Its sources are read if it names them and they are still there.
Result<Compilation> describeBinary(const Path& executable, const CompileOptions& options);
} // namespace wb
