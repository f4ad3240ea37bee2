#define BINS 64

// Each block counts in fast shared memory,
// and adds its counts to the global ones once.
__global__ void histogram(const float* in, int* counts, int n) {
    __shared__ int own[BINS];
    if (threadIdx.x < BINS)
        own[threadIdx.x] = 0;
    __syncthreads();

    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&own[min(int(in[i] * BINS), BINS - 1)], 1);
    __syncthreads();

    if (threadIdx.x < BINS)
        atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}
