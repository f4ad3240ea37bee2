// One warp turns one row of scores into probabilities.
__global__ void softmax(const float* scores, float* out, int cols) {
    const float* row = scores + blockIdx.x * cols;
    int lane = threadIdx.x;

    // Taking off the largest score keeps expf from overflowing.
    float largest = -INFINITY;
    for (int c = lane; c < cols; c += 32)
        largest = fmaxf(largest, row[c]);
    for (int mask = 16; mask > 0; mask /= 2)
        largest = fmaxf(largest, __shfl_xor_sync(~0u, largest, mask));

    float sum = 0;
    for (int c = lane; c < cols; c += 32)
        sum += expf(row[c] - largest);
    for (int mask = 16; mask > 0; mask /= 2)
        sum += __shfl_xor_sync(~0u, sum, mask);

    for (int c = lane; c < cols; c += 32)
        out[blockIdx.x * cols + c] = expf(row[c] - largest) / sum;
}
