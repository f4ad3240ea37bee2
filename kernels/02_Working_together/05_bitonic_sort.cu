// Sorts one block's keys. The block's size is a power of two.
__global__ void bitonicSort(float* keys) {
    int t = threadIdx.x;
    for (int run = 2; run <= blockDim.x; run *= 2) {
        for (int gap = run / 2; gap > 0; gap /= 2) {
            int other = t ^ gap;
            bool rising = (t & run) == 0;
            // The lower thread of each pair does the swap.
            if (other > t && (keys[t] > keys[other]) == rising) {
                float key = keys[t];
                keys[t] = keys[other];
                keys[other] = key;
            }
            __syncthreads();
        }
    }
}
