#pragma once
#include "tests/window/WindowDriver.h"

#include <gmock/gmock.h>

namespace wb {
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

class WindowTest : public testing::Test, public WindowDriver {
protected:
    /// Opens a kernel that copies `in` to `out`, with six threads.
    void openCopy() {
        open({scratch.write("copy.cu", copyKernel)});
        setField("Grid", "1");
        setField("Block", "6");
        setField("in", "iota[2, 3]");
        setField("out", "empty[2, 3]");
    }

    static constexpr const char* copyKernel =
        "__global__ void copy(const float* in, float* out) {\n    out[threadIdx.x] = in[threadIdx.x];\n}\n";
};
} // namespace wb
