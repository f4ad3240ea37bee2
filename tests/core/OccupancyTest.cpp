#include "core/device/Occupancy.h"
#include "core/engine/Engine.h"
#include "core/gpu/Driver.h"

#include <gtest/gtest.h>

namespace wb {
namespace {
TEST(Gpu, OccupancyAgreesWithTheDriver) {
    Engine engine;
    if (engine.survey().gpus.empty())
        GTEST_SKIP() << "needs a GPU";
    const Driver& driver = *Driver::load();
    Driver::Handle context = nullptr;
    ASSERT_EQ(driver.init(0), 0);
    ASSERT_EQ(driver.retainContext(&context, 0), 0);
    ASSERT_EQ(driver.setContext(context), 0);

    for (const int live : {1, 24, 50, 90, 170}) {
        const std::string source = fmt::format("__global__ void k(volatile float* a) {{ float v[{0}];\n#pragma unroll\n"
                                               "for (int i = 0; i < {0}; ++i) v[i] = a[i];\n#pragma unroll\n"
                                               "for (int i = 0; i < {0}; ++i) a[i] = v[{0} - 1 - i]; }}",
                                               live);
        const Report report =
            engine.handle({.goal = Request::Goal::Plan, .source = {"/k.cu", source}, .device = "gpu"}).value();
        const CompiledKernel& kernel = report.compilation.kernel.value();
        Driver::Handle module = nullptr;
        Driver::Handle function = nullptr;
        ASSERT_EQ(driver.loadModule(&module, report.compilation.image.cubin.data()), 0);
        ASSERT_EQ(driver.function(&function, module, kernel.symbol.c_str()), 0);
        for (int threads = 1; threads <= 1024; threads += 31)
            for (const int shared : {0, 1000, 12345, 48 * 1024}) {
                int blocks = 0;
                ASSERT_EQ(driver.residentBlocks(&blocks, function, threads, shared), 0);
                EXPECT_EQ(occupancyOf({threads, kernel.resources.registers, shared}, report.device.device).blocksPerSm,
                          blocks)
                    << threads << " threads, " << kernel.resources.registers << " registers, " << shared << " bytes";
            }
    }
}
} // namespace
} // namespace wb
