"""The runtime behind programs: its routes, binaries, streams and libraries."""

import json
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import DEVICE, IS_SANITIZED, CommandTest, problems

CASES = Path(__file__).resolve().parent.parent / "cases"
NVCC = shutil.which("nvcc")
on_simulator = unittest.skipUnless(DEVICE == "sim", "only the simulator checks this")

FILL = """#include <cstdio>
__global__ void fill(int* data, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i <= n) data[i] = i; }
int main(int count, char**) { int *data, host[64];
    cudaMalloc(&data, sizeof host);
    fill<<<2, 64>>>(data, 62 + count);
    cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d", host[63]); }"""

STREAMS = """#include <cstdio>
__global__ void set(int* data, int step) { data[threadIdx.x * step] = 1; }
int main() { int *data, *pinned; cudaStream_t a, b; cudaEvent_t done;
    cudaMalloc(&data, 1024); cudaMallocHost(&pinned, 1024); cudaEventCreate(&done);
    cudaStreamCreate(&a); cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking);
    %s
    cudaDeviceSynchronize(); }"""


class Routes(CommandTest):
    def test_both_routes_agree_on_every_program_case(self):
        for case in sorted([*CASES.glob("programs/*/case.json"), *CASES.glob("agreement/*/case.json")]):
            with self.subTest(case.parent.name):
                self.folder = case.parent
                spec = json.loads(case.read_text())
                quick, full = (self.command("run", "--device", DEVICE, *spec["args"][1:], stdin=spec.get("stdin", ""),
                                            environment={"WARPBENCH_ROUTE": route}) for route in ("", "nvcc"))
                self.assertEqual(full["route"], "nvcc")
                self.assertEqual((problems(quick), quick["exit"]), (problems(full), full["exit"]))
                if not problems(full):  # after a fault on a GPU, a program prints whatever its memory held
                    self.assertEqual(sorted(quick["stdout"].splitlines()), sorted(full["stdout"].splitlines()))

    def test_a_plain_program_takes_the_quick_route(self):
        self.assertEqual(self.run_source(FILL)["route"], "quick")

    def test_symbols_and_occupancy_need_no_nvcc(self):
        for case in ["constant-taps-device-counter", "occupancy-local-header"]:
            self.assertEqual(self.run_source(next((CASES / "programs" / case).glob("*.cu")))["route"], "quick")

    def test_a_vector_of_thrust_has_its_name_and_type(self):
        report = self.run_source("""#include <thrust/device_vector.h>
            int main() {
                thrust::device_vector<float> weights(3, 0.5f);
            }""", save=["weights"])
        self.assertEqual(report["weights"], [0.5] * 3)

    def test_main_is_found_after_host_code_of_unknown_types(self):
        report = self.run_source("""#include <cstdio>
            #include <utility>
            struct Pair { int key; };
            void fill(std::pair<Pair, int>& both) { both.second = 7; }
            int main() { std::pair<Pair, int> both; fill(both); printf("%d", both.second); }""")
        self.assertEqual(report["stdout"], "7")

    def test_a_header_for_the_host_only_is_read_again(self):
        source = '#include <cstdio>\n#ifndef __CUDA_ARCH__\n#include "n.h"\n#else\n#define N 0\n#endif\nint main() { printf("%d", N); }'
        for value in "12":
            (self.folder / "n.h").write_text(f"#define N {value}\n")
            self.assertEqual(self.run_source(source)["stdout"], value)

    def test_files_keep_their_own_static_names(self):
        part = """#include <cstdio>
            static __device__ int value = %d;
            static __global__ void show() { printf("%%d", value); }
            void %s() { show<<<1, 1>>>(); cudaDeviceSynchronize(); }"""
        (self.folder / "other.cu").write_text(part % (2, "second"))
        report = self.run_source(part % (1, "first") + "void second(); int main() { first(); second(); }", "other.cu")
        self.assertEqual((report["stdout"], problems(report)), ("12", []))

    def test_the_launch_file_names_more_files_and_folders(self):
        (self.folder / "my headers").mkdir()
        (self.folder / "my headers/part.h").write_text('extern "C" int part();')
        (self.folder / "part.c").write_text("int part(void) { int class = 7; return class; }")
        (self.folder / "test.launch.json").write_text('{"version": 1, "sources": ["part.c"], "includes": ["my headers"]}')
        report = self.run_source('#include <part.h>\n#include <cstdio>\nint main() { printf("%d", part()); }')
        self.assertEqual((report["stdout"], problems(report)), ("7", []))

    def test_a_path_and_a_define_never_meet_a_shell(self):
        folder = self.folder / "$(touch ran) `touch ran`"
        folder.mkdir()
        (folder / "a.cu").write_text("#include <cstdio>\n__managed__ int x;\nint main() { puts(TEXT); }")
        report = self.run_source(folder / "a.cu", '-DTEXT="$(touch ran)"', f"-I{folder}")
        self.assertEqual((report["stdout"], list(self.folder.rglob("ran"))), ("$(touch ran)\n", []))

    def test_openmp_and_a_function_that_is_missing(self):
        report = self.run_source("""#include <cstdio>
            int main() { int threads = 0;
            #pragma omp parallel num_threads(3) reduction(+ : threads)
                threads += 1;
                printf("%d", threads); }""")
        self.assertEqual(report["stdout"], "3")
        self.assertEqual(problems(self.run_source("void absent(); int main() { absent(); }")), [("host-undefined", 0)])

    def test_two_allocations_on_one_line_have_their_names(self):
        report = self.run_source("int main() { float* a; int* b; cudaMalloc(&a, 4); cudaMalloc(&b, 8);"
                                 "cudaMemset(a, 0, 4); cudaMemset(b, 255, 8); }", save=["a", "b"])
        self.assertEqual((report["a"], report["b"]), ([0], [-1, -1]))


@unittest.skipIf(not NVCC or IS_SANITIZED, "it needs nvcc on the PATH, and a runtime that can be preloaded")
class Binaries(CommandTest):
    def build(self, *flags):
        (self.folder / "app.cu").write_text(FILL)
        subprocess.run([NVCC, "-arch=native" if DEVICE == "gpu" else "-arch=sm_80", "app.cu", "-o", "app", *flags,
                        *(["-gencode=arch=compute_80,code=compute_80"] if DEVICE == "gpu" else [])], cwd=self.folder, check=True)

    def test_a_binary_runs_with_all_checks(self):
        for flags in (["-O2"], ["-rdc=true", "--default-stream=per-thread"]):
            self.build("-cudart=shared", "-g", "-lineinfo", *flags)
            clean = self.command("exec", "--device", DEVICE, "--", "./app")
            self.assertEqual((clean["stdout"], clean["findings"], clean["exit"]), ("63", [], 0))
            faulty = self.command("exec", "--device", DEVICE, "--", "./app", "one more")
            self.assertEqual((problems(faulty), faulty["exit"]), ([("out-of-bounds", 2)], 1))
            self.assertIn("data[64]", faulty["findings"][0]["message"])

    def test_a_static_binary_is_told_the_flag(self):
        self.build()
        self.assertIn("-cudart shared", self.command("exec", "--", "./app")["findings"][0]["message"])

    def test_a_script_is_refused(self):
        (self.folder / "script").write_text("#!/bin/sh\n")
        self.assertEqual(self.command("exec", "--", "./script")["exit"], 2)


@on_simulator
class Synchronization(CommandTest):
    def topics(self, body):
        return [found.get("topic") for found in self.run_source(STREAMS % body)["findings"]]

    def test_what_is_ordered_or_apart_is_clean(self):
        for body in ["set<<<1, 32, 0, a>>>(data, 2); set<<<1, 32, 0, b>>>(data + 1, 2);",
                     "set<<<1, 32, 0, a>>>(data, 1); set<<<1, 32>>>(data, 1); set<<<1, 32, 0, a>>>(data, 1);",
                     "set<<<1, 32, 0, a>>>(data, 1); cudaEventRecord(done, a); cudaStreamWaitEvent(b, done);"
                     "set<<<1, 32, 0, b>>>(data, 1);",
                     "set<<<1, 32, 0, b>>>(pinned, 1); pinned[100] = 2;",
                     "set<<<1, 32, 0, b>>>(pinned, 1); while (cudaStreamQuery(b)) {} pinned[0] = 2;",
                     "cudaMemcpyAsync(data, pinned, 512, cudaMemcpyDefault, a); volatile int first = pinned[0];"]:
            with self.subTest(body):
                self.assertEqual(self.topics(body), [])

    def test_what_nothing_orders_is_found(self):
        for topic, body in [
                ("race-streams", "cudaMemset(data, 0, 1024); set<<<1, 32, 0, b>>>(data, 1);"),
                ("race-streams", "cudaEventRecord(done, a); set<<<1, 32, 0, a>>>(data, 1); cudaStreamWaitEvent(b, done);"
                                 "cudaMemcpyAsync(pinned, data, 4, cudaMemcpyDefault, b);"),
                ("race-streams", "cudaGraph_t graph; cudaGraphExec_t instance; cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);"
                                 "cudaEventRecord(done, a); cudaStreamWaitEvent(b, done); set<<<1, 1, 0, a>>>(data, 1);"
                                 "set<<<1, 1, 0, b>>>(data, 1); cudaEventRecord(done, b); cudaStreamWaitEvent(a, done);"
                                 "cudaStreamEndCapture(a, &graph); cudaGraphInstantiate(&instance, graph); cudaGraphLaunch(instance, a);"),
                ("host-too-early", "cudaMemcpyAsync(data, pinned, 512, cudaMemcpyDefault, a); pinned[3] = 1;"),
                ("host-too-early", "set<<<1, 32, 0, b>>>(pinned, 1); cudaStreamSynchronize(a); printf(\"%d\", pinned[0]);")]:
            with self.subTest(body):
                self.assertEqual(self.topics(body), [topic])


class Graphs(CommandTest):
    def test_what_a_graph_allocates_comes_back_at_its_next_launch(self):
        report = self.run_source(STREAMS % """cudaGraph_t graph; cudaGraphNode_t node; cudaGraphExec_t instance;
            cudaMemAllocNodeParams wish{}; wish.bytesize = 1024; wish.poolProps.allocType = cudaMemAllocationTypePinned;
            wish.poolProps.location.type = cudaMemLocationTypeDevice;
            cudaGraphCreate(&graph, 0); cudaGraphAddMemAllocNode(&node, graph, nullptr, 0, &wish);
            cudaGraphInstantiate(&instance, graph, 0);
            for (int turn = 0; turn < 2; ++turn) { cudaGraphLaunch(instance, a); set<<<1, 32, 0, a>>>((int*)wish.dptr, 1);
                cudaStreamSynchronize(a); cudaFree(wish.dptr); }""")
        self.assertEqual(problems(report), [])


class RequiredChecks(CommandTest):
    def test_only_a_run_that_was_checked_in_full_passes(self):
        report = self.run_source(FILL, "--require-checks")
        self.assertEqual(problems(report), [] if DEVICE == "sim" else [("not-checked", 0)])
        self.assertEqual(self.run_source(FILL, "--require-checks", "--no-checks")["exit"], 2)


class Libraries(CommandTest):
    PRODUCT = """#include <cstdio>
        #include <cublas_v2.h>
        int main() { float *a, *c, one = 1, zero = 0; cublasHandle_t handle; cublasCreate(&handle);
            cudaMallocManaged(&a, 6 * sizeof *a); cudaMallocManaged(&c, 9 * sizeof *c);
            for (int i = 0; i < 6; ++i) a[i] = i;
            %s;
            cudaDeviceSynchronize(); for (int i = 0; i < 4; ++i) printf("%%g ", c[i]); }"""

    def test_transposed_products_and_vectors(self):
        for call, printed in [("cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 3, &one, a, 3, a, 3, &zero, c, 2)", "5 14 14 50 "),
                              ("cublasSgemv(handle, CUBLAS_OP_T, 2, 3, &one, a, 2, a + 1, 2, &zero, c, 1)", "3 11 19 0 "),
                              ("cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, &one, a, 2, &one, a, 3, c, 2)", "0 3 4 7 ")]:
            report = self.run_source(self.PRODUCT % call)
            self.assertEqual((report["stdout"], problems(report)), (printed, []))

    @on_simulator
    def test_arguments_are_checked(self):
        for call, found in [("cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 3, 3, 2, &one, a, 2, a, 2, &zero, c, 3)", "api-error"),
                            ("cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 3, 3, 3, &one, a, 3, a, 3, &zero, c, 3)", "out-of-bounds"),
                            ("cublasSscal(handle, 1, &one, &zero, 1)", "host-pointer"),
                            ("cublasSrotg(handle, a, a, a, a)", "needs-gpu")]:
            self.assertEqual(problems(self.run_source(self.PRODUCT % call)), [(found, 6)])

    def test_a_real_transform_in_two_dimensions_and_back(self):
        report = self.run_source("""#include <cstdio>
            #include <cufft.h>
            int main() { float* x; cufftComplex* y; cufftHandle there, back;
                cudaMallocManaged(&x, 15 * sizeof *x); cudaMallocManaged(&y, 9 * sizeof *y);
                for (int i = 0; i < 15; ++i) x[i] = i * i % 7;
                cufftPlan2d(&there, 3, 5, CUFFT_R2C); cufftPlan2d(&back, 3, 5, CUFFT_C2R);
                cufftExecR2C(there, x, y); cudaDeviceSynchronize(); printf("%.2f %.2f ", y[4].x, y[4].y);
                cufftExecC2R(back, y, x); cudaDeviceSynchronize(); printf("%.0f %.0f", x[2], x[13]); }""")
        self.assertEqual((report["stdout"], problems(report)), ("0.57 -5.45 60 15", []))
