#pragma once
#include "core/device/DeviceInfo.h"

#include <vector>

namespace wb::bench {
/// One kernel at one size. Its body is written with a few macros, so that CUDA and OpenCL get the very same code.
/// It has the float buffers a, b and out of `elements` each, and the integer n.
struct Workload {
    std::string name;
    std::string body;
    int n = 0;
    uint64_t elements = 0;
    Dim3 grid;
    Dim3 block;
};

constexpr const char* cudaHead = R"(
#define GX int(blockIdx.x * blockDim.x + threadIdx.x)
#define GY int(blockIdx.y * blockDim.y + threadIdx.y)
#define TX int(threadIdx.x)
#define TY int(threadIdx.y)
#define BX int(blockIdx.x)
#define BY int(blockIdx.y)
#define SHARED __shared__
#define SYNC __syncthreads()
#define COUNT(cell) atomicAdd(cell, 1)
__global__ void work(const float* a, const float* b, float* out, int n))";

constexpr const char* openClHead = R"(
#define GX (int)get_global_id(0)
#define GY (int)get_global_id(1)
#define TX (int)get_local_id(0)
#define TY (int)get_local_id(1)
#define BX (int)get_group_id(0)
#define BY (int)get_group_id(1)
#define SHARED __local
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define COUNT(cell) atomic_inc(cell)
__kernel void work(__global const float* a, __global const float* b, __global float* out, int n))";

/// What every buffer holds at the start, as a formula for the launch and as a function for the peers.
constexpr const char* inputFormula = "formula(i * 7919 % 1009 / 1009)";
inline float inputAt(uint64_t index) {
    return float(double(index * 7919 % 1009) / 1009);
}

inline std::vector<Workload> workloads() {
    std::vector<Workload> all;
    const auto flat = [&](const char* name, int smallest, const char* body) {
        for (const int n : {smallest, smallest * 4})
            all.push_back({name, body, n, uint64_t(n), {uint32_t(n / 256)}, {256}});
    };
    const auto square = [&](const char* name, int smallest, const char* body) {
        for (const int n : {smallest, smallest * 2})
            all.push_back({name, body, n, uint64_t(n) * n, {uint32_t(n / 16), uint32_t(n / 16)}, {16, 16}});
    };
    flat("saxpy", 1 << 18, "if (GX < n) out[GX] = 2.5f * a[GX] + out[GX];");
    flat("gather", 1 << 17, "out[GX] = b[(int)(a[GX] * (n - 1))];");
    square("stencil", 256, R"(
        int x = GX, y = GY, i = y * n + x;
        if (x > 0 && y > 0 && x < n - 1 && y < n - 1) out[i] = 0.25f * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);)");
    square("transpose", 256, R"(
        SHARED float tile[16][17];
        tile[TY][TX] = a[GY * n + GX];
        SYNC;
        out[(BX * 16 + TY) * n + BY * 16 + TX] = tile[TX][TY];)");
    square("tiled matmul", 64, R"(
        SHARED float left[16][16]; SHARED float right[16][16];
        float sum = 0;
        for (int t = 0; t < n; t += 16) {
            left[TY][TX] = a[GY * n + t + TX];
            right[TY][TX] = b[(t + TY) * n + GX];
            SYNC;
            for (int k = 0; k < 16; ++k) sum += left[TY][k] * right[k][TX];
            SYNC;
        }
        out[GY * n + GX] = sum;)");
    flat("reduction", 1 << 16, R"(
        SHARED float partial[256];
        partial[TX] = a[GX];
        SYNC;
        for (int step = 128; step > 0; step /= 2) {
            if (TX < step) partial[TX] += partial[TX + step];
            SYNC;
        }
        if (TX == 0) out[BX] = partial[0];)");
    flat("scan", 1 << 15, R"(
        SHARED float sums[256];
        sums[TX] = a[GX];
        SYNC;
        for (int step = 1; step < 256; step *= 2) {
            float before = TX >= step ? sums[TX - step] : 0;
            SYNC;
            sums[TX] += before;
            SYNC;
        }
        out[GX] = sums[TX];)");
    flat("bitonic sort", 1 << 13, R"(
        SHARED float keys[256];
        keys[TX] = a[GX];
        SYNC;
        for (int run = 2; run <= 256; run *= 2)
            for (int gap = run / 2; gap > 0; gap /= 2) {
                int other = TX ^ gap;
                if (other > TX && (keys[TX] > keys[other]) == ((TX & run) == 0)) { float key = keys[TX]; keys[TX] = keys[other]; keys[other] = key; }
                SYNC;
            }
        out[GX] = keys[TX];)");
    flat("histogram", 1 << 16, R"(
        SHARED int bins[256];
        bins[TX] = 0;
        SYNC;
        COUNT(&bins[(int)(a[GX] * 255)]);
        SYNC;
        out[GX] = bins[TX];)");
    square("mandelbrot", 128, R"(
        float cx = 3.0f * GX / n - 2, cy = 3.0f * GY / n - 1.5f, x = 0, y = 0;
        int round = 0;
        for (; round < 128 && x * x + y * y < 4; ++round) { float next = x * x - y * y + cx; y = 2 * x * y + cy; x = next; }
        out[GY * n + GX] = round;)");
    flat("collatz", 1 << 13, R"(
        int steps = 0;
        for (unsigned value = GX + 1; value != 1; ++steps) { if (value & 1) value = 3 * value + 1; else value /= 2; }
        out[GX] = steps;)");
    flat("pair forces", 1 << 11, R"(
        float x = a[GX], y = b[GX], force = 0;
        for (int j = 0; j < 256; ++j) { float dx = a[j] - x, dy = b[j] - y; force += dx / sqrt(dx * dx + dy * dy + 0.01f); }
        out[GX] = force;)");
    return all;
}

struct Timing {
    double milliseconds = 0;
    double checksum = 0; ///< The sum of `out` after one launch.
};

/// The median kernel time of `repeats` launches on this process's first OpenCL platform.
Timing timeOnOpenCl(const Workload& workload, int repeats);
} // namespace wb::bench
