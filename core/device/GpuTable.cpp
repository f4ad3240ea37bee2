#include "core/device/GpuTable.h"

#include <vector>

namespace wb {
std::span<const DeviceInfo> knownGpus() {
    const auto gpu = [](const char* name, int architecture, int smCount, int threads, int blocks, int sharedKib,
                        int blockKib) {
        return DeviceInfo{
            .ordinal = 0,
            .name = name,
            .architecture = architecture,
            .smCount = smCount,
            .limits = {threads, blocks, sharedKib * 1024, blockKib * 1024, architecture >= 80 ? 1024 : 0}};
    };
    static const std::vector table{
        gpu("GeForce GTX 750 Ti", 50, 5, 2048, 32, 64, 48),
        gpu("GeForce GTX 980", 52, 16, 2048, 32, 96, 48),
        gpu("Tesla P100", 60, 56, 2048, 32, 64, 48),
        gpu("GeForce GTX 1080", 61, 20, 2048, 32, 96, 48),
        gpu("Tesla V100", 70, 80, 2048, 32, 96, 96),
        gpu("Tesla T4", 75, 40, 1024, 16, 64, 64),
        gpu("A100", 80, 108, 2048, 32, 164, 163),
        gpu("GeForce RTX 3090", 86, 82, 1536, 16, 100, 99),
        gpu("Jetson AGX Orin", 87, 16, 1536, 16, 164, 163),
        gpu("GeForce RTX 4090", 89, 128, 1536, 24, 100, 99),
        gpu("H100 SXM", 90, 132, 2048, 32, 228, 227),
        gpu("B200", 100, 148, 2048, 32, 228, 227),
        gpu("GeForce RTX 5090", 120, 170, 1536, 24, 100, 99),
    };
    return table;
}

DeviceInfo simulatorInfo(int architecture) {
    DeviceInfo info = knownGpus().front();
    for (const DeviceInfo& gpu : knownGpus())
        if (gpu.architecture <= architecture)
            info = gpu;
    info.ordinal = simulatorOrdinal;
    info.name = "Simulator";
    info.architecture = architecture;
    return info;
}
} // namespace wb
