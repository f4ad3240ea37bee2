// The runtime's calls that register device code and launch it.
#include "core/program/FatBinary.h"
#include "core/program/Launcher.h"
#include "core/support/Text.h"

#include <dlfcn.h>

using namespace wb;
using namespace wb::program;

namespace {
/// What stands between <<< and >>>. An argument may make a launch of its own, so they form a stack.
struct Configuration {
    LaunchOrder order;
    const Site* site = nullptr;
};
thread_local std::vector<Configuration> configurations;
thread_local const Site* siteOfBrackets = nullptr;

cudaError_t launchPlainly(const Call& call, LaunchOrder order) {
    order.stream = call.meant(order.stream);
    if (const Site* site = std::exchange(siteOfBrackets, nullptr)) {
        call.standAt(*site);
        order.hasBrackets = true;
    }
    return launch(call, order, [&order] {
        return WB_NVIDIAS(cudaLaunchKernel)(order.stub, order.grid, order.block, order.arguments, order.sharedBytes,
                                            order.stream);
    });
}

char* baseOfLibraryWith(const void* address) {
    Dl_info info{};
    dladdr(address, &info);
    return static_cast<char*>(info.dli_fbase);
}
char* quickBase = nullptr;
} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
void** __cudaRegisterFatBinary(void* wrapper) {
    const Call call;
    return call->modules.add(wrapper, call->gpu ? WB_NVIDIAS(__cudaRegisterFatBinary)(wrapper) : nullptr).handle;
}

void __cudaRegisterFatBinaryEnd(void** handle) {
    if (Call()->gpu)
        WB_NVIDIAS(__cudaRegisterFatBinaryEnd)(handle);
}

// The code stays, so that its variables can be read when the program has ended. But a library may be about to go.
void __cudaUnregisterFatBinary(void** /*handle*/) {
    Call()->linkModules();
}

void __cudaRegisterFunction(void** handle, const char* stub, char* function, const char* name, int threadLimit,
                            uint3* thread, uint3* block, dim3* blockSize, dim3* gridSize, int* warpSize) {
    const Call call;
    call->modules.addKernel(call->modules.withHandle(handle), stub, name);
    if (call->gpu)
        WB_NVIDIAS(__cudaRegisterFunction)
    (handle, stub, function, name, threadLimit, thread, block, blockSize, gridSize, warpSize);
}

void __cudaRegisterVar(void** handle, char* shadow, char* address, const char* name, int isExtern, size_t bytes,
                       int isConstant, int isGlobal) {
    const Call call;
    call->modules.addVariable(
        {.module = call->modules.withHandle(handle), .symbol = name, .shadow = shadow, .bytes = bytes});
    if (call->gpu)
        WB_NVIDIAS(__cudaRegisterVar)(handle, shadow, address, name, isExtern, bytes, isConstant, isGlobal);
}

void __cudaRegisterManagedVar(void** handle, void** pointer, char* address, const char* name, int isExtern,
                              size_t bytes, int isConstant, int isGlobal) {
    const Call call;
    call->modules.addVariable({.module = call->modules.withHandle(handle),
                               .symbol = name,
                               .shadow = pointer,
                               .bytes = bytes,
                               .isManaged = true});
    if (call->gpu)
        WB_NVIDIAS(__cudaRegisterManagedVar)(handle, pointer, address, name, isExtern, bytes, isConstant, isGlobal);
}

char __cudaInitModule(void** handle) {
    const Call call;
    for (Variable& variable : call->modules.variables)
        if (variable.isManaged && variable.module->handle == handle)
            if (const Block* block = call->blockOf(variable, call.location()); block && call->simulator)
                *static_cast<DeviceAddress*>(const_cast<void*>(variable.shadow)) = block->address;
    return call->gpu ? WB_NVIDIAS(__cudaInitModule)(handle) : char(1);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
    const Call call;
    configurations.push_back(
        {.order = {.grid = grid, .block = block, .sharedBytes = sharedBytes, .stream = stream}, .site = &call.site()});
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, void* stream) {
    if (configurations.empty())
        return Call().fail(cudaErrorMissingConfiguration, "A kernel was called without <<<...>>>.",
                           "kernel-called-plainly");
    const auto [order, site] = configurations.back();
    configurations.pop_back();
    *grid = order.grid;
    *block = order.block;
    *sharedBytes = order.sharedBytes;
    *static_cast<cudaStream_t*>(stream) = order.stream;
    siteOfBrackets = site;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
    *kernel = static_cast<cudaKernel_t>(const_cast<void*>(stub));
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                               cudaStream_t stream) {
    return launchPlainly(Call(), {.stub = kernel,
                                  .grid = grid,
                                  .block = block,
                                  .sharedBytes = sharedBytes,
                                  .stream = stream,
                                  .arguments = arguments});
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                             cudaStream_t stream) {
    return launchPlainly(Call(), {.stub = stub,
                                  .grid = grid,
                                  .block = block,
                                  .sharedBytes = sharedBytes,
                                  .stream = stream,
                                  .arguments = arguments});
}

cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                                        cudaStream_t stream) {
    const Call call;
    stream = call.meant(stream);
    return launch(
        call,
        {.stub = stub,
         .grid = grid,
         .block = block,
         .sharedBytes = sharedBytes,
         .stream = stream,
         .arguments = arguments,
         .isCooperative = true},
        [&] { return WB_NVIDIAS(cudaLaunchCooperativeKernel)(stub, grid, block, arguments, sharedBytes, stream); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* given, const void* stub, void** arguments) {
    const Call call;
    cudaLaunchConfig_t config = *given;
    config.stream = call.meant(config.stream);
    LaunchOrder order{.stub = stub,
                      .grid = config.gridDim,
                      .block = config.blockDim,
                      .sharedBytes = config.dynamicSmemBytes,
                      .stream = config.stream,
                      .arguments = arguments};
    for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
        order.isCooperative |= attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative != 0;
        if (const auto& [x, y, z] = attribute.val.clusterDim; attribute.id == cudaLaunchAttributeClusterDimension)
            order.cluster = {x, y, z};
    }
    return launch(call, order, [&] { return WB_NVIDIAS(cudaLaunchKernelExC)(&config, stub, arguments); });
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
    const Call call;
    Kernel* kernel = call->gpu ? call->kernelAt(stub) : kernelFor(call, stub);
    if (kernel && attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        const int most = call->device.limits.sharedBytesPerBlock - kernel->compiled.resources.sharedBytes;
        if (value < 0 || value > most)
            return call.fail(
                cudaErrorInvalidValue,
                fmt::format("This kernel can have at most {} bytes of dynamic shared memory, not {}.", most, value));
        kernel->allowedSharedBytes = value;
    }
    if (call->gpu)
        return call.forward(WB_NVIDIAS(cudaFuncSetAttribute), stub, attribute, value);
    return kernel ? call->status() : cudaErrorInvalidDeviceFunction;
}

// The quick route has no code of nvcc's, so these two do what that would.
extern "C" void warpbenchRegister() {
    const Call call;
    const ProgramRequest& request = call->request;
    quickBase = baseOfLibraryWith(__builtin_return_address(0));
    void** handle =
        call->gpu ? WB_NVIDIAS(__cudaRegisterFatBinary)(wrapCubin(request.image.cubin, request.program.architecture))
                  : nullptr;
    handle = call->modules.add(nullptr, handle).handle;
    for (const ProgramKernel& kernel : request.program.kernels) {
        auto* name = const_cast<char*>(kernel.compiled.symbol.c_str());
        __cudaRegisterFunction(handle, quickBase + kernel.stubOffset, name, name, -1, nullptr, nullptr, nullptr,
                               nullptr, nullptr);
    }
    for (const DeviceVariable& variable : request.program.variables) {
        auto* name = const_cast<char*>(variable.symbol.c_str());
        __cudaRegisterVar(handle, quickBase + variable.shadowOffset, name, name, 0, variable.bytes, 0, 0);
    }
    __cudaRegisterFatBinaryEnd(handle);
}

extern "C" void warpbenchLaunch(const void* insideStub, void** arguments) {
    const Call call;
    LaunchOrder order{.arguments = arguments};
    for (const ProgramKernel& kernel : call->request.program.kernels)
        if (uint64_t(static_cast<const char*>(insideStub) - quickBase) - kernel.stubOffset < kernel.stubBytes)
            order.stub = quickBase + kernel.stubOffset;
    if (__cudaPopCallConfiguration(&order.grid, &order.block, &order.sharedBytes, &order.stream) == cudaSuccess)
        launchPlainly(call, order);
}
