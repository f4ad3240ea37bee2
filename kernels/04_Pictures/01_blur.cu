// Each pixel becomes the mean of the square around it.
__global__ void blur(const float* in, float* out,
                     int width, int height, int radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    float sum = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
            // Beyond the edge, the nearest pixel stands in.
            int sx = min(max(x + dx, 0), width - 1);
            int sy = min(max(y + dy, 0), height - 1);
            sum += in[sy * width + sx];
        }
    }
    int side = 2 * radius + 1;
    out[y * width + x] = sum / (side * side);
}
