// This should count the numbers above one half.
// Why is the count so small?
__global__ void countLarge(const float* in, int* count, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && in[i] > 0.5f)
        *count += 1;
}
