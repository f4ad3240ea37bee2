#include "core/support/Stopwatch.h"
#include "tests/bench/Workloads.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace wb::bench {
namespace {
void check(cl_int status) {
    if (status != CL_SUCCESS)
        throw std::runtime_error("OpenCL error " + std::to_string(status));
}
} // namespace

// It runs once in a process of its own, so nothing is released.
Timing timeOnOpenCl(const Workload& workload, int repeats) {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    const std::string source = std::string(openClHead) + "{" + workload.body + "}";
    const char* text = source.c_str();
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, "work", nullptr);

    std::vector<float> values(workload.elements);
    for (size_t index = 0; index < values.size(); ++index)
        values[index] = inputAt(index);
    const size_t bytes = values.size() * sizeof(float);
    cl_mem out = nullptr;
    for (cl_uint index = 0; index < 3; ++index) {
        out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr);
        check(clSetKernelArg(kernel, index, sizeof(void*), &out));
    }
    check(clSetKernelArg(kernel, 3, sizeof(int), &workload.n));

    const std::array<size_t, 2> local{workload.block.x, workload.block.y};
    const std::array<size_t, 2> global{local[0] * workload.grid.x, local[1] * workload.grid.y};
    std::vector<double> times;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        const Stopwatch stopwatch;
        check(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, global.data(), local.data(), 0, nullptr, nullptr));
        check(clFinish(queue));
        times.push_back(stopwatch.milliseconds());
        if (repeat == 0)
            check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr));
    }
    std::ranges::sort(times);
    return {times[times.size() / 2], std::accumulate(values.begin(), values.end(), 0.0)};
}
} // namespace wb::bench
