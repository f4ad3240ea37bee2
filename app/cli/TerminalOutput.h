#pragma once
#include "app/cli/Insights.h"
#include "core/engine/Doctor.h"

namespace wb::cli {
/// Each with its source line and a caret. Lines of other files than `source` are read from disk.
void printFindings(const Findings& findings, const Source& source);
void printReport(const Report& report, const Request& request, const Insights& insights);
void printDiagnosis(const Diagnosis& diagnosis);
/// On standard error, if that is a terminal.
void showProgress(double fraction);
} // namespace wb::cli
