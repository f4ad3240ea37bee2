// y = A * x, with A in compressed sparse rows (CSR): row r has
// the entries from rowStart[r] up to rowStart[r + 1].
__global__ void spmv(const int* rowStart, const int* columns,
                     const float* values, const float* x,
                     float* y, int rows) {
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= rows)
        return;
    float sum = 0;
    for (int k = rowStart[r]; k < rowStart[r + 1]; ++k)
        sum += values[k] * x[columns[k]];
    y[r] = sum;
}
