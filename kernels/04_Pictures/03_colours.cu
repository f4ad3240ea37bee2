// A uchar4 is a pixel: red, green, blue and alpha.
// This swaps the channels round inside a circle.
__global__ void recolour(const uchar4* in, uchar4* out,
                         int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    uchar4 p = in[y * width + x];
    int dx = x - width / 2, dy = y - height / 2;
    bool inside = dx * dx + dy * dy < height * height / 6;
    out[y * width + x] = inside ? make_uchar4(p.y, p.z, p.x, p.w) : p;
}
