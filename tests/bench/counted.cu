// Kernels whose counts and times against-ncu compares with the hardware's. Blocks have 256 threads.
#define INDEX (blockIdx.x * 256 + threadIdx.x)
#define KERNEL(name, T) __global__ void name(const T* in, T* out, int n)

KERNEL(coalesced, float) { out[INDEX] = 2 * in[INDEX]; }
KERNEL(shifted, float) { out[INDEX] = in[(INDEX + 3) % n]; }
KERNEL(strided, float) { out[INDEX] = in[INDEX * 16ll % n]; }
KERNEL(scattered, float) { out[INDEX * 7919ll % n] = in[INDEX]; }
KERNEL(bytes, unsigned char) { out[INDEX] = in[INDEX / 2]; }
KERNEL(vectors, float4) { out[INDEX] = in[n - 1 - INDEX]; }
KERNEL(structFields, float3) { out[INDEX].y = in[INDEX].x + in[INDEX].z; }
KERNEL(divergent, float) {
    if (threadIdx.x % 8 < 3 && threadIdx.x % 64 < 40)
        out[INDEX] = in[INDEX];
}
KERNEL(atomics, float) { atomicAdd(&out[INDEX / 4], in[INDEX]); }

KERNEL(histogram, float) { atomicAdd(&out[int(in[INDEX] * 64) + blockIdx.x * 64], 1); }

template <int rowLength, typename T>
__device__ void transposeTile(const T* in, T* out) {
    __shared__ T tile[16][rowLength];
    tile[threadIdx.x / 16][threadIdx.x % 16] = in[INDEX];
    __syncthreads();
    out[INDEX] = tile[threadIdx.x % 16][threadIdx.x / 16];
}
KERNEL(conflictingTile, float) { transposeTile<32>(in, out); }
KERNEL(paddedTile, float) { transposeTile<17>(in, out); }
KERNEL(tileOfDoubles, double) { transposeTile<16>(in, out); }
KERNEL(tileOfVectors, float4) { transposeTile<17>(in, out); }

KERNEL(broadcastOfDoubles, double) {
    __shared__ double values[256];
    values[threadIdx.x] = in[INDEX];
    __syncthreads();
    out[INDEX] = values[threadIdx.x / 2] + values[threadIdx.x / 32];
}

KERNEL(interleavedSum, float) {
    __shared__ float sums[256];
    sums[threadIdx.x] = in[INDEX];
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        if (const int at = 2 * step * threadIdx.x; at < 256)
            sums[at] += sums[at + step];
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = sums[0];
}

KERNEL(arithmetic, float) {
    float x = in[INDEX];
    for (int round = 0; round < 64; ++round)
        x = x * x - 0.7f;
    out[INDEX] = x;
}

// ptxas joins loads of neighbouring words into wider ones, as far as the rows are aligned.
template <int rowLength, int columns, typename T>
__device__ void sumRows(const T* in, T* out) {
    __shared__ T tile[16][rowLength];
    tile[threadIdx.x / 16][threadIdx.x % 16] = in[INDEX];
    __syncthreads();
    T sum = 0;
    for (int column = 0; column < columns; ++column)
        sum += tile[threadIdx.x / 16][column];
    out[INDEX] = sum;
}
KERNEL(rowSums, float) { sumRows<16, 16>(in, out); }
KERNEL(shortRowSums, float) { sumRows<16, 7>(in, out); }
KERNEL(evenRowSums, float) { sumRows<18, 16>(in, out); }
KERNEL(oddRowSums, float) { sumRows<17, 16>(in, out); }
KERNEL(rowSumsOfDoubles, double) { sumRows<16, 16>(in, out); }

KERNEL(tileProduct, float) {
    __shared__ float left[16][16], right[16][16];
    const int x = threadIdx.x % 16, y = threadIdx.x / 16;
    float sum = 0;
    for (int round = 0; round < 2; ++round) {
        left[y][x] = in[INDEX] + round;
        right[y][x] = in[INDEX] - round;
        __syncthreads();
        for (int k = 0; k < 16; ++k)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    out[INDEX] = sum;
}

KERNEL(smoothing, float) {
    __shared__ float line[258];
    line[threadIdx.x + 1] = in[INDEX];
    if (threadIdx.x < 2)
        line[threadIdx.x * 257] = 0;
    __syncthreads();
    out[INDEX] = line[threadIdx.x] + line[threadIdx.x + 1] + line[threadIdx.x + 2];
}

KERNEL(pairSums, float) {
    __shared__ float values[512];
    values[threadIdx.x] = values[threadIdx.x + 256] = in[INDEX];
    __syncthreads();
    out[INDEX] = values[2 * threadIdx.x] + values[2 * threadIdx.x + 1];
}

// Eight lanes at a time update one element. Each warp has elements of its own.
template <typename T>
__device__ void tally(const T* in, T* out, T amount) {
    __shared__ T bins[256];
    bins[threadIdx.x] = in[INDEX];
    __syncthreads();
    atomicAdd(&bins[threadIdx.x / 32 * 32 + threadIdx.x % 4], amount);
    __syncthreads();
    out[INDEX] = bins[threadIdx.x];
}
KERNEL(sharedSums, int) { tally(in, out, in[INDEX]); }
KERNEL(sharedCounts, int) { tally(in, out, 1); }
KERNEL(sharedFloatSums, float) { tally(in, out, in[INDEX]); }
KERNEL(sharedDoubleSums, double) { tally(in, out, in[INDEX]); }

// ptxas merges integer atomics whose address is the same for a whole warp.
KERNEL(blockSums, int) { atomicAdd(&out[blockIdx.x], in[INDEX]); }
KERNEL(blockFloatSums, float) { atomicAdd(&out[blockIdx.x], in[INDEX]); }
