// The calls of cuRAND that fill device memory. NVIDIA's generators for the host give the same numbers, and need no GPU.
#include "core/libraries/LibraryCall.h"

#include <dlfcn.h>

using namespace wb;
using namespace wb::libraries;
using program::Call;

namespace {
constexpr int launchFailure = 201;
std::map<void*, cudaStream_t> streamsOfDeviceGenerators;

template <typename... Arguments>
int callNvidias(const char* name, Arguments... arguments) {
    static void* const library = program::loadNvidiaLibrary(Call()->request.program, "libcurand");
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name))(arguments...);
}

template <typename T, typename... Settings>
int generate(const Call& call, void* generator, T* output, size_t count, Settings... settings) {
    const char* name = call.name();
    const auto stream = streamsOfDeviceGenerators.find(generator);
    if (stream == streamsOfDeviceGenerators.end())
        return callNvidias(name, generator, output, count, settings...);
    const auto status = std::make_shared<int>(0);
    const auto work = [=](const Views& views) { *status = callNvidias(name, generator, views[0], count, settings...); };
    if (!submit(call, stream->second,
                {{.name = "the output",
                  .start = output,
                  .rowBytes = count * sizeof(T),
                  .isRead = false,
                  .isWritten = true}},
                work))
        return launchFailure;
    if (*status != 0)
        reportRefusal(call, fmt::format("it returned the status {}", *status));
    return *status;
}
} // namespace

extern "C" {
int curandCreateGenerator(void** generator, int kind) {
    const Call call;
    const int status = callNvidias("curandCreateGeneratorHost", generator, kind);
    if (status == 0)
        streamsOfDeviceGenerators[*generator] = nullptr;
    return status;
}

int curandDestroyGenerator(void* generator) {
    const Call call;
    streamsOfDeviceGenerators.erase(generator);
    return callNvidias(call.name(), generator);
}

int curandSetStream(void* generator, cudaStream_t stream) {
    const Call call;
    if (streamsOfDeviceGenerators.contains(generator))
        streamsOfDeviceGenerators[generator] = stream;
    return 0;
}

int curandGenerate(void* generator, uint32_t* output, size_t count) {
    return generate(Call(), generator, output, count);
}
int curandGenerateLongLong(void* generator, uint64_t* output, size_t count) {
    return generate(Call(), generator, output, count);
}
int curandGenerateUniform(void* generator, float* output, size_t count) {
    return generate(Call(), generator, output, count);
}
int curandGenerateUniformDouble(void* generator, double* output, size_t count) {
    return generate(Call(), generator, output, count);
}
int curandGenerateNormal(void* generator, float* output, size_t count, float mean, float deviation) {
    return generate(Call(), generator, output, count, mean, deviation);
}
int curandGenerateNormalDouble(void* generator, double* output, size_t count, double mean, double deviation) {
    return generate(Call(), generator, output, count, mean, deviation);
}
int curandGenerateLogNormal(void* generator, float* output, size_t count, float mean, float deviation) {
    return generate(Call(), generator, output, count, mean, deviation);
}
int curandGenerateLogNormalDouble(void* generator, double* output, size_t count, double mean, double deviation) {
    return generate(Call(), generator, output, count, mean, deviation);
}
int curandGeneratePoisson(void* generator, uint32_t* output, size_t count, double mean) {
    return generate(Call(), generator, output, count, mean);
}
}
