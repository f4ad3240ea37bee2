"""Correct code that looks like a fault must give the right result and no finding."""

from harness import CommandTest, problems

HEAD = "__global__ void k(int* out) {\nint t = threadIdx.x, i = blockIdx.x * 128 + t;\n"
TOTAL = sum(range(512))


class Idioms(CommandTest):
    def result_of(self, body, before=""):
        launch = ["--grid", "4", "--block", "128", "--arg", "out=zeros[512]"]
        return self.run_source(f"{before}\n{HEAD}{body}\n}}", *launch, save=["out"])["out"]

    def test_threads_leave_before_a_barrier(self):
        out = self.result_of("__shared__ int s[40]; if (t >= 40) return; s[t] = t; __syncthreads(); out[i] = s[39-t];")
        self.assertEqual(out[:41], [*range(39, -1, -1), 0])

    def test_only_threads_that_return_may_leave_a_loop_with_a_barrier(self):
        loop = "for (int j = t; j < 200; j += 128) {\nout[i] += j; __syncthreads(); }\n"
        self.assertEqual(self.result_of(loop)[71:73], [71 + 199, 72])
        report = self.run_source(HEAD + loop + "out[128 + t] = 1; }", "--grid=1", "--block=128", "--arg=out=zeros[256]")
        self.assertEqual(problems(report), [("barrier-divergence", 4)])

    def test_threads_store_the_same_value(self):
        self.assertEqual(self.result_of("if (i % 3) out[0] = 7;")[0], 7)

    def test_plain_read_starts_a_cas_loop(self):
        out = self.result_of("int old = *out, seen; do { seen = old; old = atomicCAS(out, seen, seen + i); }"
                             "while (old != seen);")
        self.assertEqual(out[0], TOTAL)

    def test_data_under_a_lock(self):
        out = self.result_of("while (atomicCAS(out + 1, 0, 1)) {} __threadfence(); *out += i;"
                             "__threadfence(); atomicExch(out + 1, 0);")
        self.assertEqual(out[0], TOTAL)

    def test_last_block_takes_over(self):
        out = self.result_of("if (t) return; out[2 + blockIdx.x] = i; __threadfence();"
                             "if (atomicAdd(out + 1, 1) == 3) *out = out[2] + out[3] + out[4] + out[5];")
        self.assertEqual(out[0], 128 + 256 + 384)

    def test_arrive_meets_sync(self):
        out = self.result_of('__shared__ int s[64]; if (t < 64) { s[t] = t; asm volatile("bar.arrive 1, 128;" ::: '
                             '"memory"); } else { asm volatile("bar.sync 1, 128;" ::: "memory"); out[i] = s[t - 64]; }')
        self.assertEqual(out[64:128], list(range(64)))

    def test_grid_sync(self):
        out = self.result_of("s[i] = i; cooperative_groups::this_grid().sync(); out[i] = s[511 - i];",
                             "#include <cooperative_groups.h>\n__device__ int s[512];")
        self.assertEqual(out, list(range(511, -1, -1)))

    def test_cub_block_scan(self):
        out = self.result_of("using Scan = cub::BlockScan<int, 128>; __shared__ Scan::TempStorage room;"
                             "Scan(room).InclusiveSum(2, out[i]);", "#include <cub/block/block_scan.cuh>")
        self.assertEqual(out, list(range(2, 258, 2)) * 4)

    def test_cub_merge_sort(self):
        out = self.result_of("using Sort = cub::WarpMergeSort<int, 1>; __shared__ Sort::TempStorage room[4];"
                             "int keys[] = {-i}; Sort(room[t / 32]).Sort(keys, [](int a, int b) { return a < b; });"
                             "out[i] = keys[0];", "#include <cub/warp/warp_merge_sort.cuh>")
        self.assertEqual(out[:32], list(range(-31, 1)))

    def test_tiles_of_several_warps(self):
        out = self.result_of("auto tile = cg::tiled_partition<64>(cg::this_thread_block());"
                             "out[i] = cg::reduce(tile, t, cg::plus<int>());",
                             "#include <cooperative_groups.h>\n#include <cooperative_groups/reduce.h>\n"
                             "namespace cg = cooperative_groups;")
        self.assertEqual(out[63:65], [sum(range(64)), sum(range(64, 128))])

    def test_a_variable_of_a_library_type(self):
        out = self.result_of("s[i] = i; everyone.arrive_and_wait(); out[i] = s[511 - i];",
                             "#include <cuda/latch>\n__device__ cuda::latch<cuda::thread_scope_device> everyone(512);"
                             "__device__ int s[512];")
        self.assertEqual(out, list(range(511, -1, -1)))

    def test_parameters_of_library_types(self):
        source = ("#include <cuda/atomic>\n#include <cuda/std/cstdint>\n#include <cuda/std/span>\n"
                  "__global__ void k(cuda::std::uint32_t* out, cuda::atomic<int>* next, cuda::std::span<int> in) {"
                  "out[next->fetch_add(1)] = in[2]; }")
        report = self.run_source(source, "--grid=1", "--block=2", "--arg=out=zeros[2]", "--arg=next=zeros[1]",
                                 "--arg=in.data=iota[3]", "--arg=in.size=3", save=["out"])
        self.assertEqual(report["out"], [2, 2])
        unknown = self.run_source("#include <cuda/std/tuple>\n__global__ void k(cuda::std::tuple<int>* p) {}")
        self.assertEqual(problems(unknown), [("unsupported-parameter", 2)])

    def test_curand(self):
        out = self.result_of("curandState s; curand_init(1, i, 0, &s); out[i] = curand_uniform(&s) * 1000;",
                             "#include <curand_kernel.h>")
        self.assertAlmostEqual(sum(out) / 512, 500, delta=50)

    def test_constants_from_plain_constexpr_functions(self):
        out = self.result_of("out[i] = parts + Size(2).doubled();",
                             "template <class T> static constexpr T up(T a, T b) { return (a + b - 1) / b; }"
                             "constexpr int parts = up(9, 4);"
                             "struct Size { int n; constexpr Size(int n) : n(n) {} constexpr int doubled() const { return 2 * n; } };")
        self.assertEqual(out[0], 7)

    def test_recursion_and_device_malloc(self):
        out = self.result_of("int* p = (int*)malloc(4); *p = fib(t % 10); out[i] = *p; free(p);",
                             "__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }")
        self.assertEqual(out[:10], [0, 1, 1, 2, 3, 5, 8, 13, 21, 34])
