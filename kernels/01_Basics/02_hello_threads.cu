#include <stdio.h>

// Every thread runs the same code. Only its indices differ.
__global__ void hello(int* ids) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    printf("Thread %d of block %d is number %d\n",
           threadIdx.x, blockIdx.x, i);
    ids[i] = i;
}
