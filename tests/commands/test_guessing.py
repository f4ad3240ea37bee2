"""A guessed launch fits a correct kernel, and neither blames it nor hides a bug."""

from harness import CommandTest, problems

INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;"
PIXEL = "int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;"

CORRECT = {
    "float4 elements": f"""__global__ void k(const float4* in, float4* out, int n) {{ {INDEX}
        if (i < n / 4) out[i] = make_float4(in[i].w, in[i].z, in[i].y, in[i].x); }}""",
    "four floats a thread": """// n is a multiple of 4
        __global__ void k(const float* in, float* out, int n) { int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
        if (i < n) *(float4*)(out + i) = *(const float4*)(in + i); }""",
    "permutation": f"""__global__ void k(const float* in, const int* to, float* out, int n) {{ {INDEX}
        if (i < n) out[to[i]] = in[i]; }}""",
    "gather": f"""__global__ void k(const float* in, const long long* from, float* out, int n) {{ {INDEX}
        if (i < n) out[i] = in[from[i]]; }}""",
    "graph": f"""__global__ void k(const int* first, const int* next, const float* rank, float* out, int nodes) {{ {INDEX}
        if (i >= nodes) return; float sum = 0;
        for (int e = first[i]; e < first[i + 1]; ++e) sum += rank[next[e]];
        out[i] = sum; }}""",
    "valid convolution": f"""__global__ void k(const float* in, const float* taps, float* out, int n, int ksize) {{ {INDEX}
        if (i >= n) return; float sum = 0;
        for (int t = 0; t < ksize; ++t) sum += in[i + t] * taps[t];
        out[i] = sum; }}""",
    "halo in shared memory": """#define RADIUS 3
        #define BLOCK 128
        __global__ void k(const float* in, float* out, int n) { __shared__ float t[BLOCK + 2 * RADIUS];
        int i = blockIdx.x * BLOCK + threadIdx.x;
        for (int j = threadIdx.x; j < BLOCK + 2 * RADIUS; j += BLOCK) t[j] = in[min(max(blockIdx.x * BLOCK + j - RADIUS, 0u), n - 1u)];
        __syncthreads(); float sum = 0;
        for (int d = 0; d <= 2 * RADIUS; ++d) sum += t[threadIdx.x + d];
        if (i < n) out[i] = sum; }""",
    "cross entropy": f"""__global__ void k(float* out, const float* probs, const int* targets, int B, int T, int V) {{ {INDEX}
        if (i < B * T) out[i] = -logf(probs[i * V + targets[i]] + 1e-6f); }}""",
    "pitch in bytes": f"""__global__ void k(float* out, size_t pitch, int width, int height) {{ {PIXEL}
        if (x < width && y < height) ((float*)((char*)out + y * pitch))[x] = x + y; }}""",
    "leading dimensions": f"""__global__ void k(const float* a, int lda, float* out, int ldc, int m, int n) {{ {PIXEL}
        if (x < n && y < m) out[y * ldc + x] = a[y * lda + x]; }}""",
    "batched product": f"""__global__ void k(const float* a, const float* b, float* out, int M, int N, int K) {{ {PIXEL}
        if (x >= N || y >= M) return; float sum = 0;
        for (int j = 0; j < K; ++j) sum += a[(blockIdx.z * M + y) * K + j] * b[(blockIdx.z * K + j) * N + x];
        out[(blockIdx.z * M + y) * N + x] = sum; }}""",
    "warp per row": """__global__ void k(const float* a, const float* x, float* out, int rows, int cols) {
        int row = blockIdx.x * blockDim.y + threadIdx.y; if (row >= rows) return; float sum = 0;
        for (int c = threadIdx.x; c < cols; c += 32) sum += a[row * cols + c] * x[c];
        for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
        if (threadIdx.x == 0) out[row] = sum; }""",
    "one warp a block": """__global__ void k(const float* a, float* out, int cols) { float sum = 0;
        for (int c = threadIdx.x; c < cols; c += 32) sum += a[blockIdx.x * cols + c];
        for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
        out[blockIdx.x * 32 + threadIdx.x] = sum; }""",
    "pooling by a flat index": f"""__global__ void k(const float* in, float* out, int N, int C, int H, int W) {{ {INDEX}
        int ow = W / 2, oh = H / 2; if (i >= N * C * oh * ow) return;
        int x = i % ow, y = i / ow % oh, plane = i / (ow * oh); const float* p = in + (plane * H + 2 * y) * W + 2 * x;
        out[i] = fmaxf(fmaxf(p[0], p[1]), fmaxf(p[W], p[W + 1])); }}""",
    "register tiles without a launcher": """template <int BM, int BN, int BK, int TM, int TN>
        __global__ void k(int M, int N, int K, const float* A, const float* B, float* out) {
        constexpr int threads = BM * BN / (TM * TN); __shared__ float a[BM * BK], b[BK * BN];
        int col = threadIdx.x % (BN / TN), row = threadIdx.x / (BN / TN); float sums[TM][TN] = {};
        A += blockIdx.y * BM * K; B += blockIdx.x * BN; out += blockIdx.y * BM * N + blockIdx.x * BN;
        for (int step = 0; step < K; step += BK, A += BK, B += BK * N) {
            for (int e = threadIdx.x; e < BM * BK; e += threads) a[e] = A[e / BK * K + e % BK];
            for (int e = threadIdx.x; e < BK * BN; e += threads) b[e] = B[e / BN * N + e % BN];
            __syncthreads();
            for (int j = 0; j < BK; ++j) for (int m = 0; m < TM; ++m) for (int n = 0; n < TN; ++n)
                sums[m][n] += a[(row * TM + m) * BK + j] * b[j * BN + col * TN + n];
            __syncthreads(); }
        for (int m = 0; m < TM; ++m) for (int n = 0; n < TN; ++n) out[(row * TM + m) * N + col * TN + n] = sums[m][n]; }""",
    "two loads a thread": """__global__ void k(const float* in, float* out, int n) { extern __shared__ float s[];
        int i = blockIdx.x * blockDim.x * 2 + threadIdx.x;
        s[threadIdx.x] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0); __syncthreads();
        for (int d = blockDim.x / 2; d > 0; d /= 2) { if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d]; __syncthreads(); }
        if (threadIdx.x == 0) out[blockIdx.x] = s[0]; }""",
    "a serial kernel": "__global__ void k(float* out, int n) { for (int i = 1; i < n; ++i) out[i] += out[i - 1] + i; }",
}

# Each has its fault on line 2.
FAULTY = {
    "inclusive guard": f"__global__ void k(float* out, int n) {{ {INDEX}\n if (i <= n) out[i] = i; }}",
    "early return one too late": f"__global__ void k(float* out, int n) {{ {INDEX} if (i > n) return;\n out[i] = i; }}",
    "inclusive grid-stride loop": f"""__global__ void k(float* out, int n) {{ {INDEX}
        for (; i <= n; i += blockDim.x * gridDim.x) out[i] = i; }}""",
    "or in a guard": f"__global__ void k(float* out, int w, int h) {{ {PIXEL}\n if (x < w || y < h) out[y * w + x] = x; }}",
    "no guard": f"__global__ void k(float* out, int n) {{ {INDEX}\n out[i] = i; }}",
    "next element": f"__global__ void k(const float* in, float* out, int n) {{ {INDEX}\n if (i < n) out[i] = in[i + 1] - in[i]; }}",
    "shared array one short": f"""__global__ void k(const float* in, float* out, int n) {{ {INDEX} __shared__ float s[256];
        s[threadIdx.x + 1] = i < n ? in[i] : 0; __syncthreads(); if (i < n) out[i] = s[threadIdx.x + 1]; }}""",
    "shared array of 255": f"""__global__ void k(const float* in, float* out, int n) {{ {INDEX} __shared__ float s[255];
        s[threadIdx.x] = i < n ? in[i] : 0; __syncthreads(); if (i < n) out[i] = s[threadIdx.x ^ 1]; }}""",
    "histogram without atomics": f"__global__ void k(const int* in, int* bins, int n) {{ {INDEX}\n if (i < n) bins[in[i]]++; }}",
    "sum without atomics": f"__global__ void k(const float* in, float* sum, int n) {{ {INDEX}\n if (i < n) *sum += in[i]; }}",
    "missing barrier": """__global__ void k(const float* in, float* out, int n) { __shared__ float s[256]; int t = threadIdx.x;
        s[t] = in[blockIdx.x * 256 + t]; for (int d = 128; d > 0; d /= 2) if (t < d) s[t] += s[t + d];
        if (t == 0) out[blockIdx.x] = s[0]; }""",
    "height as the row length": f"""__global__ void k(float* out, int width, int height) {{ {PIXEL}
        if (x < width && y < height) out[y * height + x] = x; }}""",
    "width as the column length": f"""__global__ void k(float* out, int width, int height) {{ {PIXEL}
        if (x < width && y < height) out[x * width + y] = x; }}""",
}


class Fitting(CommandTest):
    def test_correct_kernels_run_cleanly_and_show_something(self):
        for name, source in CORRECT.items():
            with self.subTest(name):
                values = self.run_source(source, save=["out"])["out"]
                self.assertGreaterEqual(len(set(values)), 8)

    def test_guesses_do_not_hide_faults(self):
        for name, source in FAULTY.items():
            with self.subTest(name):
                self.assertIn(2, [line for _, line in problems(self.run_source(source))])

    def test_a_swapped_tile_index_changes_the_result(self):
        source = f"""__global__ void k(const float* A, const float* B, float* out, int n) {{ {PIXEL}
            __shared__ float a[16][16], b[16][16]; int tx = threadIdx.x, ty = threadIdx.y; float sum = 0;
            for (int t = 0; t < n; t += 16) {{
                a[ty][tx] = A[y * n + t + tx]; b[ty][tx] = B[(t + ty) * n + x]; __syncthreads();
                for (int j = 0; j < 16; ++j) sum += a[ty][j] * b[j][tx];
                __syncthreads(); }}
            out[y * n + x] = sum; }}"""
        right = self.run_source(source, save=["out"])["out"]
        wrong = self.run_source(source.replace("b[j][tx]", "b[tx][j]"), save=["out"])["out"]
        self.assertGreater(sum(a != b for a, b in zip(right, wrong)), 0.99 * len(right))

    def test_every_guess_has_a_reason_and_ignores_unrelated_fields(self):
        source = f"__global__ void k(const float* in, float* out, int n, float alpha) {{ {INDEX} if (i <= n) out[i] = alpha * in[i]; }}"
        guessed = self.run_source(source)["launch"]
        self.assertEqual({name for name, reason in guessed["reasons"].items() if reason},
                         {"in", "out", "n", "alpha", "grid", "block", "shared"})
        given = self.run_source(source, "--arg=alpha=3")["launch"]
        self.assertEqual((given["fields"], given["arguments"]), (guessed["fields"], guessed["arguments"] | {"alpha": "3"}))

    def test_where_nothing_fits_the_code_is_not_marked_until_the_fields_are_set(self):
        source = """__global__ void k(float* out, int a, int b, int c, int d) {
            for (int i = threadIdx.x; i < a * b; i += blockDim.x)
                out[i - (a * b != c + d + 7)] = i % c + i / d; }"""
        report = self.run_source(source)
        self.assertEqual((problems(report), report["exit"]), ([("launch-needed", 0)], 1))
        given = ["--arg=a=5", "--arg=b=4", "--arg=c=6", "--block=32"]
        self.assertEqual(problems(self.run_source(source, *given, "--arg=d=7")), [])
        self.assertEqual(problems(self.run_source(source, *given, "--arg=d=8")), [("out-of-bounds", 3)])


class FromTheLaunchSite(CommandTest):
    KERNEL = """template <int THREADS> __global__ void k(const float* in, float* out, int cols, float scale) {
        out[blockIdx.x * cols + threadIdx.x] = scale * in[blockIdx.x * cols + THREADS - 1 - threadIdx.x]; }\n"""

    def test_many_sizes_do_not_excuse_a_missing_barrier(self):
        source = """__global__ void k(const float* in, float* out, int b, int t, int c, int h) { __shared__ float first;
            int i = (blockIdx.x * t * c * h) + threadIdx.x;
            if (threadIdx.x == 0) first = in[i];
            if (threadIdx.x < t * c * h) out[i] = first; }
            void host(const float* in, float* out, int b, int t, int c, int h) { k<<<b, 64>>>(in, out, b, t, c, h); }"""
        self.assertEqual([kind for kind, _ in problems(self.run_source(source))], ["race"])

    def test_through_macros_a_switch_and_a_wrapper(self):
        report = self.run_source(self.KERNEL + """
            #define LAUNCH(n) case n: k<n><<<grid, block>>>(x.data_ptr<float>(), y.data_ptr<float>(), cols, 1.f / cols); break;
            void run(torch::Tensor x, torch::Tensor y) {
                const int rows = x.size(0), cols = x.size(1);
                dim3 grid(rows), block(cols);
                switch (cols) { LAUNCH(32) LAUNCH(192) LAUNCH(1024) default: throw 1; }
            }""", "--arg=rows=5", save=["out"])
        launch = report["launch"]
        self.assertEqual((launch["grid"], launch["block"]), ([5, 1, 1], [192, 1, 1]))
        self.assertEqual((launch["arguments"]["THREADS"], launch["arguments"]["scale"]), ("192", "1/cols"))
        self.assertEqual(len(report["out"]), 5 * 192)

    def test_a_large_program_is_scaled_down_and_keeps_its_block(self):
        report = self.run_source(f"""__global__ void k(float* out, size_t n) {{ {INDEX} if (i < n) out[i] = i; }}
            int blocksFor(size_t n, int threads) {{ return n % threads == 0 ? n / threads : n / threads + 1; }}
            void launch(float* out, size_t n) {{ const int threads = 96; k<<<blocksFor(n, threads), threads>>>(out, n); }}
            int main() {{ size_t n = 1 << 28; float* d; cudaMalloc(&d, n * sizeof(float)); launch(d, n); }}""",
                                 "--kernel=k", save=["out"])
        self.assertEqual(report["launch"]["block"], [96, 1, 1])
        self.assertLessEqual(len(report["out"]), 1 << 17)
        self.assertEqual(report["out"], list(range(len(report["out"]))))

    def test_an_allocation_that_is_too_small_is_the_kernels_fault(self):
        report = self.run_source(f"""__global__ void k(float* out, int n) {{ {INDEX}
                if (i < n) out[i + 1] = i; }}
            int main() {{ int n = 1000; float* d; cudaMalloc(&d, n * sizeof(float)); k<<<4, 256>>>(d, n); }}""", "--kernel=k")
        self.assertEqual(problems(report), [("out-of-bounds", 2)])
