#pragma once
#include "core/support/SmallFloat.h"

namespace wb::sim {
/// The last input of the "small." operations, which work on the low bits of a lane.
struct SmallFloatMode {
    enum Format : uint8_t { Half, Bfloat16, TensorFloat, E4m3, E5m2 };
    Format format = Half;
    uint8_t rounding = uint8_t(Rounding::Nearest);
    bool flushes = false;     ///< .ftz
    bool saturates = false;   ///< .sat: to [0, 1]
    bool rectifies = false;   ///< .relu
    bool staysFinite = false; ///< .satfinite
};

/// Whether this thread has rounded a finite number to an infinite half since it last asked.
bool takeHalfOverflow();
} // namespace wb::sim
