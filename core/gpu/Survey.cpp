#include "core/gpu/Driver.h"
#include "core/gpu/Gpu.h"
#include "core/support/Files.h"
#include "core/support/Text.h"

namespace wb {
namespace {
Result<> addFreeMemory(const Driver& driver, DeviceInfo& gpu) {
    Driver::Handle context = nullptr;
    size_t total = 0;
    WB_CHECK(driver.check(driver.retainContext(&context, gpu.ordinal), "open the GPU"));
    WB_CHECK(driver.check(driver.setContext(context), "open the GPU"));
    WB_CHECK(driver.check(driver.memoryInfo(&gpu.freeBytes, &total), "measure free memory"));
    return driver.check(driver.releaseContext(gpu.ordinal), "close the GPU");
}

void explainFailure(GpuSurvey& survey, const Driver& driver, Driver::Status status) {
    constexpr Driver::Status stubLibrary = 34;
    constexpr Driver::Status driverMismatch = 803;
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    survey.cause = status == stubLibrary        ? FindingId::StubDriver
                   : status == driverMismatch   ? FindingId::DriverLibraryMismatch
                   : status != Driver::noDevice ? FindingId::DriverDoesNotStart
                   : visible                    ? FindingId::GpuHidden
                                                : FindingId::NoDevice;
    if (status == Driver::noDevice)
        survey.problem =
            visible ? fmt::format("CUDA_VISIBLE_DEVICES='{}' hides every GPU", visible) : "the driver finds no GPU";
    else
        survey.problem = "the NVIDIA driver does not start: " + driver.describe(status);
}
} // namespace

GpuSurvey surveyGpus(bool withFreeMemory) {
    const Result<Driver>& driver = Driver::load();
    if (!driver && contains(driver.error().message, "No such file"))
        return {.problem = "no NVIDIA driver is installed", .cause = FindingId::NoDriver};
    if (!driver)
        return {.problem = "the NVIDIA driver does not load: " + driver.error().message,
                .cause = FindingId::DriverDoesNotStart};
    GpuSurvey survey;
    int count = 0;
    Driver::Status status = driver->init(0);
    status = status != Driver::success ? status : driver->version(&survey.driverVersion);
    status = status != Driver::success ? status : driver->deviceCount(&count);
    if (status != Driver::success || count == 0)
        explainFailure(survey, *driver, status == Driver::success ? Driver::noDevice : status);
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        auto gpu = driver->info(ordinal);
        if (gpu && withFreeMemory) // a GPU that is full or busy is still listed, with no free memory
            std::ignore = addFreeMemory(*driver, *gpu);
        if (gpu) {
            survey.gpus.push_back(*gpu);
        } else {
            survey.problem = gpu.error().message;
            survey.cause = FindingId::DriverDoesNotStart;
        }
    }
    return survey;
}
} // namespace wb
