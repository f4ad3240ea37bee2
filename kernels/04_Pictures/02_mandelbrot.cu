// Paste your own kernel over this one, and press Ctrl+Enter.

// One thread for each pixel: how soon does z = z*z + c escape?
__global__ void mandelbrot(float* image, int width, int height,
                           float span, int limit) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    float cr = -0.7453f + (x - width / 2) * span / width;
    float ci = 0.1127f + (y - height / 2) * span / width;
    float zr = 0, zi = 0;
    int n = 0;
    for (; n < limit && zr * zr + zi * zi < 4; ++n) {
        float next = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = next;
    }
    image[y * width + x] = n < limit ? logf(n) : 3;
}
