#pragma once
#include "app/cli/Insights.h"
#include "core/engine/Doctor.h"

namespace wb::cli {
/// Each prints one object on standard output. docs/command-line.md lists the keys.
void printJson(const Findings& findings);
void printJson(const Report& report, const Insights& insights);
void printJson(const Diagnosis& diagnosis);
} // namespace wb::cli
