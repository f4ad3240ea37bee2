"""How whole programs meet the world: streams, exit status, limits and what is missing."""

from harness import CommandTest, problems

BUMP = "#include <cstdio>\n__global__ void bump(int* n) { ++*n; }\n"


class Programs(CommandTest):
    def test_streams_arguments_and_status(self):
        report = self.run_source(BUMP + 'int main(int, char** words) { int n; scanf("%d", &n);'
                                 'printf("%s %d", words[1], n + 1); return 3; }', "--", "two words", stdin="41\n")
        self.assertEqual(report["stdout"], "two words 42")
        self.assertNotEqual(report["exit"], 0)

    def test_managed_variables_by_name_and_by_address(self):
        report = self.run_source(BUMP + "__managed__ int pair[2] = {1, 5};\n__global__ void add() { pair[0] += pair[1]; }"
                                 '\nint main() { bump<<<1, 1>>>(pair + 1); add<<<1, 1>>>(); cudaDeviceSynchronize();'
                                 'printf("%d", pair[0]); }')
        self.assertEqual((report["stdout"], problems(report)), ("7", []))

    def test_kernels_that_a_macro_writes(self):
        report = self.run_source("""#include <cstdio>
            __device__ __noinline__ int same(int value) { return value; }
            #define KERNEL(name, op) \\
                __global__ void name##Kernel(int* values, int by) { \\
                    values[threadIdx.x] op same(by); \\
                }
            KERNEL(add, +=)
            KERNEL(multiply, *=)
            int main() { int* n; cudaMallocManaged(&n, 4); *n = 1; addKernel<<<1, 1>>>(n, 2);
                multiplyKernel<<<1, 1>>>(n, 5); cudaDeviceSynchronize(); printf("%d", *n); }""")
        self.assertEqual((report["stdout"], problems(report)), ("15", []))

    def test_c_linkage_default_arguments_and_kernel_pointers(self):
        report = self.run_source(BUMP + 'extern "C" __global__ void set(int* n, int to = 5) { *n = to; }\n'
                                 "int main() { int* n; cudaMallocManaged(&n, 4); set<<<1, 1>>>(n); auto kernel = bump;"
                                 'kernel<<<1, 1>>>(n); cudaDeviceSynchronize(); printf("%d", *n); }')
        self.assertEqual((report["stdout"], problems(report)), ("6", []))

    def test_launch_brackets_that_a_formatter_split(self):
        report = self.run_source(BUMP + "int main() { int* n; cudaMallocManaged(&n, 4); *n = 1;"
                                 'bump << <1, 2 >> 1 >> > (n); cudaDeviceSynchronize(); printf("%d", *n); }')
        self.assertEqual((report["stdout"], problems(report)), ("2", []))

    def test_ten_thousand_launches(self):
        report = self.run_source(BUMP + "int main() { int* n; cudaMallocManaged(&n, 4); *n = 0;"
                                 "for (int i = 0; i < 10000; ++i) bump<<<1, 1>>>(n);"
                                 'cudaDeviceSynchronize(); printf("%d", *n); }')
        self.assertEqual((report["stdout"], problems(report)), ("10000", []))

    def test_a_flood_is_not_cut(self):
        report = self.run_source(BUMP + 'int main() { for (int i = 0; i < 600000; ++i) puts("0123456789"); }')
        self.assertEqual((len(report["stdout"]), report["findings"]), (6600000, []))

    def test_host_code_uses_libcudacxx(self):
        report = self.run_source("""#include <cstdio>
            #include <cuda/atomic>
            #include <cuda/std/array>
            #include <thrust/complex.h>
            using Counter = cuda::atomic<int>;
            __global__ void add(Counter* sum, cuda::std::array<int, 2> by, thrust::complex<float> z) { *sum += by[1] + abs(z); }
            int main() { Counter* sum; cudaMallocManaged(&sum, sizeof *sum); sum->store(1);
                add<<<1, 2>>>(sum, {1, 10}, {3, 4}); cudaDeviceSynchronize(); printf("%d", sum->load()); }""")
        self.assertEqual((problems(report), report["stdout"]), ([], "31"))

    def test_a_callback_and_the_larger_generators(self):
        report = self.run_source("""#include <cstdio>
            #include <curand_kernel.h>
            __global__ void seed(curandStateMRG32k3a* states) { curand_init(1, 0, 0, states + threadIdx.x); }
            void CUDART_CB say(void* text) { printf("%s", (char*)text); }
            int main() { curandStateMRG32k3a* states; cudaMalloc(&states, 2 * sizeof *states);
                seed<<<1, 2>>>(states); cudaLaunchHostFunc(0, say, (void*)"done"); cudaDeviceSynchronize(); }""")
        self.assertEqual((problems(report), report["stdout"]), ([], "done"))

    def test_an_endless_program_times_out(self):
        report = self.run_source(BUMP + "int main() { for (volatile int n = 0;;) n = 1; }", "--timeout", "1")
        self.assertIn("timeout", dict(problems(report)))

    def test_a_host_crash_has_its_line(self):
        report = self.run_source(BUMP + "int main() {\nint* volatile nowhere = nullptr;\n*nowhere = 1;\n}")
        self.assertEqual([line for _, line in problems(report)], [5])

    def test_check_runs_no_host_code(self):
        (self.folder / "test.cu").write_text(BUMP + 'int main() { fopen("ran", "w"); }')
        self.assertEqual(self.command("check", "test.cu")["exit"], 0)
        self.assertFalse((self.folder / "ran").exists())

    def test_kernels_run_without_a_host_compiler(self):
        bare = {"PATH": str(self.folder), "CXX": ""}
        source = BUMP + "int main() {}"
        self.assertIn("no-host-compiler", dict(problems(self.run_source(source, environment=bare))))
        report = self.run_source(source, "--kernel", "bump", "--grid", "1", "--block", "1", "--arg", "n={4}",
                                 save=["n"], environment=bare)
        self.assertEqual(report["n"], [5])
