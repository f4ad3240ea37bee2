// This should reverse each block's numbers.
// On a GPU it does, most of the time.
__global__ void reverse(const int* in, int* out) {
    __shared__ int copy[128];
    int t = threadIdx.x;
    int start = blockIdx.x * 128;
    copy[t] = in[start + t];
    out[start + t] = copy[127 - t];
}
