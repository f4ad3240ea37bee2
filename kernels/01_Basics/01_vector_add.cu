// Each thread adds one pair of numbers.
__global__ void vectorAdd(const float* a, const float* b,
                          float* sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // The grid is rounded up to whole blocks,
    // so the last few threads have nothing to do.
    if (i < n)
        sum[i] = a[i] + b[i];
}
