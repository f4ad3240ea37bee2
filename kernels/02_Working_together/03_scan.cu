// Running totals of one block's numbers, in log2(n) rounds.
__global__ void scan(const int* in, int* totals) {
    extern __shared__ int sums[]; // the launch gives its size
    int t = threadIdx.x;
    sums[t] = in[t];
    __syncthreads();

    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        int before = t >= gap ? sums[t - gap] : 0;
        __syncthreads(); // all have read before any writes
        sums[t] += before;
        __syncthreads();
    }
    totals[t] = sums[t];
}
