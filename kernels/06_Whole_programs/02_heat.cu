// Heat spreads from a hot square. Each launch is one step in
// time: move through the Timeline to see it flow.
#include <cstdio>
#include <utility>

const int SIDE = 96;

__global__ void spread(const float* now, float* next) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    float around = now[y * SIDE + (x + 1) % SIDE]
                 + now[y * SIDE + (x + SIDE - 1) % SIDE]
                 + now[(y + 1) % SIDE * SIDE + x]
                 + now[(y + SIDE - 1) % SIDE * SIDE + x];
    next[y * SIDE + x] = (around + now[y * SIDE + x]) / 5;
}

int main() {
    // Managed memory needs no copies: both sides can use it.
    float *now, *next;
    cudaMallocManaged(&now, SIDE * SIDE * sizeof(float));
    cudaMallocManaged(&next, SIDE * SIDE * sizeof(float));
    for (int i = 0; i < SIDE * SIDE; ++i)
        now[i] = i % SIDE / 20 == 2 && i / SIDE / 20 == 2;

    dim3 block(16, 16), grid(SIDE / 16, SIDE / 16);
    for (int step = 0; step < 100; ++step) {
        spread<<<grid, block>>>(now, next);
        std::swap(now, next);
    }
    cudaDeviceSynchronize(); // before the host looks

    double total = 0;
    for (int i = 0; i < SIDE * SIDE; ++i)
        total += now[i];
    printf("Total heat: %.1f\n", total);
}
