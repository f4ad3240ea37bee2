// This should double n numbers. Where does it go wrong?
__global__ void twice(float* data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= n)
        data[i] *= 2;
}
