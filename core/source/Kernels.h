#pragma once
#include "core/source/Reach.h"

namespace wb {
Outline outlineOf(const Translation& translation);

/// A kernel that was asked for by name, and the C++ expression for its address.
struct KernelChoice {
    std::string name;
    std::string expression; ///< That of a template lacks its arguments, unless they were asked for.
    CXCursor declaration{};
    bool isTemplate = false;
    bool needsProbe = false; ///< Only the expression says which of several functions it is.
};

std::vector<KernelChoice> choicesOf(const Translation& translation);
std::vector<DeviceVariable> deviceVariablesOf(const Translation& translation);

/// `wanted` may leave out namespaces, template arguments and parameter types. If it is empty, the first kernel is
/// taken.
Result<KernelChoice> chooseKernel(const Translation& translation, const std::string& wanted);
/// Its parameters, and the device variables that it can use. A template is instantiated by parsing `source` again.
/// `withConstants` also works out the constants that launch fields can use, which takes longer.
Result<Signature> signatureOf(const Translation& translation, const KernelChoice& kernel, const Words& usedNames,
                              const Source& source, const CompileOptions& options, bool withConstants);
} // namespace wb
