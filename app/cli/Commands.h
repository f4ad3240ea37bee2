#pragma once
#include "app/cli/Options.h"

namespace wb::cli {
constexpr int foundErrors = 1;
constexpr int wrongCall = 2;

/// Each returns the exit status, or fails for a wrong call.
Result<int> run(const Options& options);
Result<int> bench(const Options& options);
Result<int> exec(const Options& options);
Result<int> check(const Options& options);
Result<int> explain(const Options& options);
Result<int> doctor(const Options& options);
int reportWrongCall(const Options& options, const Error& error);
} // namespace wb::cli
