#pragma once
#include "core/device/KernelImage.h"
#include "core/ptx/Module.h"
#include "core/support/Result.h"

namespace wb::ptx {
/// `text` must outlive the module.
Result<Module> parse(std::string_view text);
/// Fills in what the first lines of a kernel tell: its parameters and launch bounds. False if it is not in the text.
bool readKernelHead(std::string_view text, const std::string& symbol, KernelResources& resources);
} // namespace wb::ptx
