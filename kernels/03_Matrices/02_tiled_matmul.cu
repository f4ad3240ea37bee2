#ifndef TILE // so that a sweep can try other sizes
#define TILE 16
#endif

// C = A * B, where A is M x K and B is K x N. A block loads
// a tile of each, and uses every element TILE times.
__global__ void matmul(const float* A, const float* B, float* C,
                       int M, int N, int K) {
    __shared__ float a[TILE][TILE], b[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty;
    int col = blockIdx.x * TILE + tx;

    float sum = 0;
    for (int k = 0; k < K; k += TILE) {
        a[ty][tx] = row < M && k + tx < K ? A[row * K + k + tx] : 0;
        b[ty][tx] = col < N && k + ty < K ? B[(k + ty) * N + col] : 0;
        __syncthreads();
        for (int j = 0; j < TILE; ++j)
            sum += a[ty][j] * b[j][tx];
        __syncthreads(); // before the tiles are overwritten
    }
    if (row < M && col < N)
        C[row * N + col] = sum;
}
