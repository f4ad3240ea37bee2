#pragma once
#include "app/document/Document.h"

namespace wb {
/// The latest run in one line: its size, its time, its findings and how much of it was checked.
std::string statusOf(const Document& document, bool isChecking);
} // namespace wb
