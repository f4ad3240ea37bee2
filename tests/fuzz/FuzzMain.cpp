// libFuzzer's entry point. WARPBENCH_FUZZ names the target.
#include "core/support/Files.h"
#include "tests/fuzz/Targets.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t count) {
    static const wb::fuzz::Target target = wb::fuzz::targets().at(wb::environment("WARPBENCH_FUZZ"));
    target({bytes, count});
    return 0;
}
