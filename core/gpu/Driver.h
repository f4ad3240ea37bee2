#pragma once
#include "core/device/DeviceInfo.h"
#include "core/support/Result.h"

namespace wb {
/// The part of the CUDA driver API that we use.
/// Only a run worker may load it.
struct Driver {
    using Status = int;
    using Handle = void*;
    static constexpr Status success = 0;
    static constexpr Status noDevice = 100;
    static constexpr Status notReady = 600;

    /// Opens libcuda, without initializing it. WARPBENCH_DRIVER names another library to open instead.
    static const Result<Driver>& load();

    std::string describe(Status status) const; ///< "out of memory (CUDA_ERROR_OUT_OF_MEMORY)"
    /// An error that names the call, unless it succeeded.
    Result<> check(Status status, std::string_view doing) const;
    Result<DeviceInfo> info(int ordinal) const;

    Status (*init)(unsigned);
    Status (*version)(int*);
    Status (*errorName)(Status, const char**);
    Status (*errorString)(Status, const char**);
    Status (*deviceCount)(int*);
    Status (*device)(int*, int);
    Status (*deviceName)(char*, int, int);
    Status (*deviceAttribute)(int*, int, int);
    Status (*deviceMemory)(size_t*, int);
    Status (*retainContext)(Handle*, int);
    Status (*releaseContext)(int);
    Status (*setContext)(Handle);
    Status (*synchronize)();
    Status (*memoryInfo)(size_t*, size_t*);
    Status (*allocate)(uint64_t*, size_t);
    Status (*free)(uint64_t);
    Status (*copy)(uint64_t, uint64_t, size_t);
    Status (*fillBytes)(uint64_t, unsigned char, size_t);
    Status (*createArray)(Handle*, const void*);
    Status (*destroyArray)(Handle);
    Status (*copyVolume)(const void*);
    Status (*createTexture)(uint64_t*, const void*, const void*, const void*);
    Status (*destroyTexture)(uint64_t);
    Status (*createSurface)(uint64_t*, const void*);
    Status (*destroySurface)(uint64_t);
    Status (*upload)(uint64_t, const void*, size_t);
    Status (*download)(void*, uint64_t, size_t);
    Status (*fillWords)(uint64_t, unsigned, size_t);
    Status (*startLink)(unsigned, void*, void*, Handle*);
    Status (*linkData)(Handle, int, const void*, size_t, const char*, unsigned, void*, void*);
    Status (*linkFile)(Handle, int, const char*, unsigned, void*, void*);
    Status (*completeLink)(Handle, void**, size_t*);
    Status (*endLink)(Handle);
    Status (*loadModule)(Handle*, const void*);
    Status (*unloadModule)(Handle);
    Status (*function)(Handle*, Handle, const char*);
    Status (*variable)(uint64_t*, size_t*, Handle, const char*);
    Status (*loadFunction)(Handle); ///< Null before CUDA 12.4.
    Status (*setFunctionAttribute)(Handle, int, int);
    Status (*launch)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**,
                     void**);
    Status (*launchCooperative)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle,
                                void**);
    Status (*createEvent)(Handle*, unsigned);
    Status (*recordEvent)(Handle, Handle);
    Status (*queryEvent)(Handle);
    Status (*elapsedMs)(float*, Handle, Handle);
    Status (*residentBlocks)(int*, Handle, int, size_t);
};
} // namespace wb
