#pragma once
#include <optional>
#include <string>

namespace wb {
/// Whether the text is a Python script with CUDA code in its strings, whatever its file is called.
bool isPythonWithKernels(std::string_view text);
/// The CUDA code within a Python script's strings or a Markdown text's fences, with all else blanked, so that each
/// line and column is where the user sees it. Nothing for any other text.
std::optional<std::string> liftedKernels(std::string_view text);
} // namespace wb
