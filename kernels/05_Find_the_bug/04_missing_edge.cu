// The kernel is right, and yet two edges stay empty.
// Look at the launch.
__global__ void invert(const float* in, float* out,
                       int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    out[y * width + x] = 1 - in[y * width + x];
}
