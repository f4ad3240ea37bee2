#define THREADS 256

// Each block halves its numbers until one sum is left.
__global__ void blockSums(const float* in, float* sums, int n) {
    __shared__ float partial[THREADS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    partial[t] = i < n ? in[i] : 0;
    __syncthreads();

    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (t < half)
            partial[t] += partial[t + half];
        __syncthreads(); // outside the if: all must reach it
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
}
