#pragma once
#include "core/buffer/Buffer.h"
#include "core/device/Inquiry.h"
#include "core/device/LaunchRules.h"
#include "core/device/Texture.h"
#include "core/support/Limits.h"

#include <functional>

namespace wb {
using DeviceAddress = uint64_t;

struct LaunchOptions {
    /// 0 stands for the default, which on the simulator counts from the end of the latest block.
    double timeoutSeconds = 0;
    bool checks = true; ///< For races and uninitialized reads. Bounds are always checked.
    /// Simulator: run the first and the last blocks, and others while that is cheap. If open-ended, they may reach past
    /// their buffers' ends. A thorough one is open-ended, runs all blocks, and goes on after a fault.
    enum class Trial { None, OpenEnded, Thorough, Strict };
    Trial trial = Trial::None;
    /// Simulator: take the first, the last and then scattered blocks, and stop after this long with no complaint.
    double budgetSeconds = 0;
    Inquiry inquiry; ///< Simulator.

    bool isTrial() const { return trial != Trial::None; }
    bool isOpenEnded() const { return trial == Trial::OpenEnded || trial == Trial::Thorough; }
};

struct KernelCall {
    std::string symbol;
    Geometry geometry;
    std::vector<std::vector<std::byte>> parameters;
    LaunchOptions options;
    bool maySynchronizeGrid = true; ///< Not so if a program has launched it plainly.
    Dim3 cluster;                   ///< In blocks. A kernel with __cluster_dims__ has its own.
};

/// How a trial used one buffer or shared array.
struct Footprint {
    enum class Of { Buffer, SharedArray, DynamicShared };
    std::string name;
    Of of = Of::Buffer;
    uint64_t bytes = 0;       ///< That it has.
    uint64_t storedBytes = 0; ///< By all stores together.
    uint64_t endBytes = 0;    ///< Just past the furthest access, whether or not that was inside.
    bool read = false;
    bool written = false;
    bool readFirst = false; ///< Something was read that the kernel had not written.
    bool updatedAtomically = false;
};

struct LaunchOutcome {
    Findings findings;
    std::string output; ///< From printf.
    double kernelMs = 0;
    bool completed = false; ///< Every thread ran to its end.
    std::vector<Footprint> footprints;
    uint64_t accesses = 0;       ///< Of a trial, lane by lane: a measure of its work that is the same on every machine.
    uint64_t finishedBlocks = 0; ///< Simulator.
    bool hasOverflowedHalf = false; ///< Simulator.
    Answer answer;
};

/// Of many launches with the same inputs.
struct Timing {
    double medianMs = 0;
    double lowMs = 0; ///< The middle half of the launches lies between these two.
    double highMs = 0;
    int launches = 0;
    double peakBytesPerSecond = 0; ///< Of the device's memory, or 0.
};

/// Told the fraction of blocks done, now and then, during a long launch.
using ProgressHandler = std::function<void(double)>;

/// A GPU or the simulator. Errors are the device's own trouble; the kernel's faults are findings.
class Device {
public:
    virtual ~Device() = default;

    /// Does now what would slow down the first run that keeps its inputs.
    virtual Result<> prepareForMore() { return {}; }
    /// Replaces the loaded module. Its variables start from their initializers.
    virtual Result<> load(const ModuleImage& image) = 0;
    /// Gives the buffer's contents to the device, until releaseAll(). On a GPU, an `inputId` other than 0 names bytes
    /// that nobody changes, the GPU included, so that it may keep them for the next run.
    virtual Result<DeviceAddress> place(const Buffer& buffer, uint64_t inputId) = 0;
    /// Places the buffer as the texels of a texture or a surface, and returns its handle.
    virtual Result<DeviceAddress> placeTexture(const Buffer& buffer, const TextureView& view) = 0;
    virtual Result<DeviceAddress> addressOf(const std::string& variableSymbol) = 0;
    /// Ties a buffer to a __device__ or __constant__ variable of the module. `overwrite` sets the variable from it.
    virtual Result<> placeVariable(const std::string& symbol, const Buffer& buffer, bool overwrite) = 0;
    virtual Result<LaunchOutcome> launch(const KernelCall& call, const ProgressHandler& progress) = 0;
    /// Launches again and again for about `seconds`, each time from what was placed.
    virtual Result<Timing> time(const KernelCall& call, double seconds) = 0;
    /// Brings the bytes and the written map of every placed buffer up to date. An input with an id stays as it is: if
    /// the kernel has changed it, a new buffer is returned.
    virtual Result<std::vector<Buffer>> readBack() = 0;
    virtual void releaseAll() = 0;

    /// After a fault or a timeout on a GPU, only a new process can use it again.
    virtual bool isLost() const = 0;
};
} // namespace wb
