// A launch returns nothing, so a program has to ask whether it
// worked. Give 2000 as the argument to see one that does not.
#include <cstdio>
#include <cstdlib>

void check(cudaError_t status, const char* doing) {
    if (status != cudaSuccess) {
        printf("%s: %s\n", doing, cudaGetErrorString(status));
        exit(1);
    }
}

__global__ void countThreads(int* count) {
    atomicAdd(count, 1);
}

int main(int argc, char** argv) {
    int threads = argc > 1 ? atoi(argv[1]) : 256;
    int* count;
    check(cudaMalloc(&count, sizeof(int)), "Allocating");
    check(cudaMemset(count, 0, sizeof(int)), "Clearing");

    countThreads<<<4, threads>>>(count);
    check(cudaGetLastError(), "Launching");
    check(cudaDeviceSynchronize(), "Running");

    int result;
    check(cudaMemcpy(&result, count, sizeof(int),
                     cudaMemcpyDeviceToHost), "Copying");
    printf("%d threads ran\n", result);
}
