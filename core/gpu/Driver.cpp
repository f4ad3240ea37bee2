#include "core/gpu/Driver.h"

#include "core/support/Files.h"
#include "core/support/SharedLibrary.h"

namespace wb {
namespace {
Result<Driver> open() {
    const std::string named = environment("WARPBENCH_DRIVER");
    WB_TRY(library, SharedLibrary::open(named.empty() ? "libcuda.so.1" : named));
    Driver driver{};
    library.bind(driver.init, "cuInit");
    library.bind(driver.version, "cuDriverGetVersion");
    library.bind(driver.errorName, "cuGetErrorName");
    library.bind(driver.errorString, "cuGetErrorString");
    library.bind(driver.deviceCount, "cuDeviceGetCount");
    library.bind(driver.device, "cuDeviceGet");
    library.bind(driver.deviceName, "cuDeviceGetName");
    library.bind(driver.deviceAttribute, "cuDeviceGetAttribute");
    library.bind(driver.deviceMemory, "cuDeviceTotalMem_v2");
    library.bind(driver.retainContext, "cuDevicePrimaryCtxRetain");
    library.bind(driver.releaseContext, "cuDevicePrimaryCtxRelease_v2");
    library.bind(driver.setContext, "cuCtxSetCurrent");
    library.bind(driver.synchronize, "cuCtxSynchronize");
    library.bind(driver.memoryInfo, "cuMemGetInfo_v2");
    library.bind(driver.allocate, "cuMemAlloc_v2");
    library.bind(driver.free, "cuMemFree_v2");
    library.bind(driver.copy, "cuMemcpy");
    library.bind(driver.fillBytes, "cuMemsetD8_v2");
    library.bind(driver.createArray, "cuArray3DCreate_v2");
    library.bind(driver.destroyArray, "cuArrayDestroy");
    library.bind(driver.copyVolume, "cuMemcpy3D_v2");
    library.bind(driver.createTexture, "cuTexObjectCreate");
    library.bind(driver.destroyTexture, "cuTexObjectDestroy");
    library.bind(driver.createSurface, "cuSurfObjectCreate");
    library.bind(driver.destroySurface, "cuSurfObjectDestroy");
    library.bind(driver.upload, "cuMemcpyHtoD_v2");
    library.bind(driver.download, "cuMemcpyDtoH_v2");
    library.bind(driver.fillWords, "cuMemsetD32_v2");
    library.bind(driver.startLink, "cuLinkCreate_v2");
    library.bind(driver.linkData, "cuLinkAddData_v2");
    library.bind(driver.linkFile, "cuLinkAddFile_v2");
    library.bind(driver.completeLink, "cuLinkComplete");
    library.bind(driver.endLink, "cuLinkDestroy");
    library.bind(driver.loadModule, "cuModuleLoadData");
    library.bind(driver.unloadModule, "cuModuleUnload");
    library.bind(driver.function, "cuModuleGetFunction");
    library.bind(driver.variable, "cuModuleGetGlobal_v2");
    library.bind(driver.setFunctionAttribute, "cuFuncSetAttribute");
    library.bind(driver.launch, "cuLaunchKernel");
    library.bind(driver.launchCooperative, "cuLaunchCooperativeKernel");
    library.bind(driver.createEvent, "cuEventCreate");
    library.bind(driver.recordEvent, "cuEventRecord");
    library.bind(driver.queryEvent, "cuEventQuery");
    library.bind(driver.elapsedMs, "cuEventElapsedTime");
    library.bind(driver.residentBlocks, "cuOccupancyMaxActiveBlocksPerMultiprocessor");
    WB_CHECK(library.complete());
    library.bind(driver.loadFunction, "cuFuncLoad");
    return driver;
}
} // namespace

const Result<Driver>& Driver::load() {
    static const Result<Driver> driver = open();
    return driver;
}

std::string Driver::describe(Status status) const {
    const char* name = nullptr;
    const char* text = nullptr;
    if (errorName(status, &name) != success || errorString(status, &text) != success)
        return fmt::format("error {}", status);
    return fmt::format("{} ({})", text, name);
}

Result<> Driver::check(Status status, std::string_view doing) const {
    if (status != success)
        return fail(ErrorCode::Unavailable, "The driver could not {}: {}.", doing, describe(status));
    return {};
}

Result<DeviceInfo> Driver::info(int ordinal) const {
    DeviceInfo info{.ordinal = ordinal};
    int handle = 0;
    int major = 0;
    int minor = 0;
    std::array<char, 256> name{};
    constexpr std::string_view doing = "describe the GPU";
    WB_CHECK(check(device(&handle, ordinal), doing));
    WB_CHECK(check(deviceName(name.data(), int(name.size()) - 1, handle), doing));
    WB_CHECK(check(deviceMemory(&info.memoryBytes, handle), doing));
    // The numbers are those of CUdevice_attribute.
    for (const auto& [value, attribute] : {std::pair(&major, 75),
                                           {&minor, 76},
                                           {&info.smCount, 16},
                                           {&info.limits.threadsPerSm, 39},
                                           {&info.limits.blocksPerSm, 106},
                                           {&info.limits.sharedBytesPerSm, 81},
                                           {&info.limits.sharedBytesPerBlock, 97},
                                           {&info.limits.reservedSharedBytes, 111}})
        WB_CHECK(check(deviceAttribute(value, attribute, handle), doing));
    info.name = name.data();
    info.architecture = major * 10 + minor;
    return info;
}
} // namespace wb
