// The round trip of every CUDA program: allocate, copy in,
// launch, copy out. Pick steps in the Timeline to watch it.
#include <cstdio>
#include <vector>

__global__ void square(float* values, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] *= values[i];
}

int main() {
    const int n = 1000;
    const size_t bytes = n * sizeof(float);
    std::vector<float> host(n);
    for (int i = 0; i < n; ++i)
        host[i] = i;

    float* values;
    cudaMalloc(&values, bytes);
    cudaMemcpy(values, host.data(), bytes, cudaMemcpyHostToDevice);
    square<<<(n + 255) / 256, 256>>>(values, n);
    cudaMemcpy(host.data(), values, bytes, cudaMemcpyDeviceToHost);
    cudaFree(values);

    printf("999 squared is %.0f\n", host[999]);
}
