// The 32 lanes of a warp read each other's registers,
// with no shared memory and no barrier.
__global__ void dot(const float* a, const float* b,
                    float* total, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // Spare lanes carry a zero. They must not return early.
    float sum = i < n ? a[i] * b[i] : 0;
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, sum);
}
