// y = a*x + y, with far fewer threads than elements.
// Each thread steps on by the size of the whole grid,
// so any grid works for any n.
__global__ void saxpy(float a, const float* x, float* y, int n) {
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = first; i < n; i += gridDim.x * blockDim.x)
        y[i] += a * x[i];
}
