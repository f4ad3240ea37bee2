"""What a paste lacks or brings along does not stop its kernel, and does not change what the kernel means."""

import math
import struct

from harness import CommandTest, problems

RAMP = "__global__ void ramp(float* out) { out[threadIdx.x] = threadIdx.x; }\n"
ONE_THREAD = ("--block", "1", "--grid", "1")


def topics(report):
    return [found["topic"] for found in report["findings"]]


class OnlyWhatItNeeds(CommandTest):
    def assert_ramp_runs(self, source):
        report = self.run_source(source, "--kernel", "ramp", "--block", "8", save=["out"])
        self.assertEqual(report["out"], list(range(8)))
        return report

    def test_other_code_does_not_stop_it(self):
        others = {
            "a broken kernel": "__global__ void other(float* v) { v[0] = nothing +; }\n",
            "an unclosed kernel": "__global__ void other(float* v) {\n    if (v) {\n        v[0] = 1;\n}\n",
            "thrust": "#include <thrust/device_vector.h>\n#include <thrust/unique.h>\nusing namespace thrust;\n"
                      "void f() { device_vector<int> v(3); for_each(v.begin(), v.end(), [] __device__(int) {}); }\n",
            "an unrolled loop": "__global__ void other(int* v) {\n#pragma unroll\nfor (int i = 0; i < 2; ++i) v[i] = i; }\n",
            "an unknown first parameter": "void f(cv::Mat m) { m.release(); }\n",
            "a host class": "#include <vector>\nstruct Log { std::vector<int> rows; void add() { rows.push_back(1); } };\n",
            "functions from a macro": "#define MAKE(n) void make_##n(std::string s) { puts(s.c_str()); }\nMAKE(a)\nMAKE(b)\n",
            "host code that only NVRTC would see": "#ifdef __DRIVER_TYPES_H__\nvoid check(cudaError_t) {}\n#endif\n",
        }
        for name, other in others.items():
            with self.subTest(name):
                self.assert_ramp_runs(other + RAMP)

    def test_check_still_sees_the_other_kernel(self):
        (self.folder / "two.cu").write_text(RAMP + "__global__ void other(float* v) { v[0] = nothing; }\n")
        self.assertEqual(problems(self.command("check", "two.cu")), [("compile-error", 2)])

    def test_removed_headers_are_notes(self):
        report = self.assert_ramp_runs("#include <cutil.h>\n#include <sm_11_atomic_functions.h>\n" + RAMP)
        self.assertEqual([(found["topic"], found["line"]) for found in report["findings"]],
                         [("header-left-out", 1), ("header-left-out", 2)])

    def test_a_missing_header_that_is_needed_is_the_error(self):
        report = self.run_source('#include "mine.h"\n__global__ void k(float* v) { v[0] = helper(1); }')
        self.assertEqual((topics(report), problems(report)), (["missing-header"], [("compile-error", 1)]))

    def test_a_header_is_found_in_its_repository_and_a_kernel_in_its_includer(self):
        for folder in (".git", "common", "src"):
            (self.folder / folder).mkdir()
        (self.folder / "common/util.h").write_text("__device__ inline float twice(float v) { return 2 * v; }\n")
        (self.folder / "src/kernel.cuh").write_text("__global__ void k(real* v) { v[threadIdx.x] = twice(3); }\n")
        (self.folder / "src/main.cu").write_text(
            '#include <util.h>\ntypedef double real;\n#include "kernel.cuh"\nvoid f(real* v) { k<<<1, 48>>>(v); }\n')
        self.assertEqual(self.run_source(self.folder / "src/kernel.cuh", save=["v"])["v"], [6] * 48)

    def test_a_host_constructor_is_an_error_and_not_deleted(self):
        report = self.run_source("struct Sum {\n    float v;\n    Sum() : v(5) {}\n};\n"
                                 "__global__ void k(float* out) {\n    Sum sum;\n    out[0] = sum.v;\n}")
        self.assertEqual((topics(report), problems(report)), (["helper-without-device"], [("compile-error", 6)]))

    def test_host_members_keep_their_place_in_the_layout(self):
        source = """#include <string>
        struct Shape {
            virtual ~Shape() {}
            virtual std::string name() const { return "shape"; }
            void print() const { puts(name().c_str()); }
            float size;
        };
        struct Named { virtual std::string name() const { return ""; } float size; };
        __global__ void k(int* out) { out[0] = sizeof(Shape); out[1] = sizeof(Named); }"""
        self.assertEqual(self.run_source(source, *ONE_THREAD, save=["out"])["out"], [16, 16])


class AsUnderNvcc(CommandTest):
    def values(self, expressions, head=""):
        stores = "".join(f"out[{index}] = {text};\n" for index, text in enumerate(expressions))
        source = f"{head}\n__global__ void k(double* out, float x, int i) {{\n{stores}}}"
        return self.run_source(source, *ONE_THREAD, "--arg=x=1.1", "--arg=i=3", save=["out"])["out"]

    def test_macros(self):
        head = "#if defined(__linux__) && defined(__GNUC__) && !defined(__CUDACC_RTC__) && CUDA_VERSION >= 12000\n" \
               "#define SEEN 1\n#else\n#define SEEN 0\n#endif"
        self.assertEqual(self.values(["SEEN", "CUDART_VERSION >= 12000"], "#include <cuda.h>\n" + head), [1, 1])

    def test_mixed_arguments_are_promoted_to_double(self):
        x = struct.unpack("f", struct.pack("f", 1.1))[0]
        expressions = ["pow(x, 2.0)", "pow(2, i)", "pow(x, i)", "std::pow(x, 2)", "sqrt(i)", "fmax(x, 2.0)"]
        self.assert_close(self.values(expressions), [x**2, 8, x**3, x**2, math.sqrt(3), 2], 1e-14)
        self.assertEqual(self.values(["sizeof(pow(x, i))", "sizeof(pow(x, x))", "std::min(i, 2)"]), [8, 4, 2])

    def test_complex_has_the_layout_of_the_host(self):
        head = "#include <complex>\nstruct Cell { float tag; std::complex<float> value; };"
        product = "(std::complex<float>(1, 2) * std::complex<float>(3, 4)).imag()"
        self.assertEqual(self.values(["sizeof(Cell)", product], head), [12, 10])

    def test_code_that_only_cpp17_accepts(self):
        self.assertEqual(self.values(["requires + concept"], "constexpr int requires = 2, concept = 3;"), [5])

    def test_forgotten_includes_are_notes(self):
        source = "__global__ void k(const half* a, const __nv_bfloat16* b, uint8_t* out) {\n" \
                 "out[threadIdx.x] = __half2float(a[threadIdx.x]) + __bfloat162float(b[threadIdx.x]); }"
        report = self.run_source(source, "--block=4", "--arg=a=ones", "--arg=b=iota", save=["out"])
        self.assertEqual((report["out"], topics(report)), ([1, 2, 3, 4], ["header-supplied"] * 3))


class Parameters(CommandTest):
    def test_constants_are_guessed_and_can_be_set(self):
        source = "template <typename T, int STEP> __global__ void k(T* out) {\n" \
                 "__shared__ T tile[BLOCK_SIZE]; tile[threadIdx.x] = threadIdx.x * STEP; out[threadIdx.x] = tile[threadIdx.x]; }"
        self.assertLessEqual({"T", "STEP", "BLOCK_SIZE"}, set(self.run_source(source)["launch"]["reasons"]))
        report = self.run_source(source, "--arg=T=int", "--arg=STEP=3", "--arg=BLOCK_SIZE=32", save=["out"])
        self.assertEqual(report["out"], list(range(0, 96, 3)))

    def test_accessors_take_the_shape_that_is_given(self):
        source = """template <typename scalar_t> __global__ void k(
            const torch::PackedTensorAccessor64<scalar_t, 3> gates, torch::PackedTensorAccessor32<scalar_t, 2> out) {
            int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y;
            if (column < gates.size(2)) out[row][column] = gates[row][0][column] + gates[row][1][column];
        }"""
        self.assertEqual(self.run_source(source, "--arg=gates=iota[2,2,3]", save=["out"])["out"], [3, 5, 7, 15, 17, 19])
        self.assertEqual(problems(self.run_source(source)), [])

    def test_torch_and_fp8_floats(self):
        source = """#include <torch/extension.h>
        #include <cuda_fp8.h>
        __global__ void k(const at::Half* a, const at::BFloat16* b, const __nv_fp8_e4m3* c, __nv_fp8_e5m2 d, float* out) {
            out[0] = float(a[0] * a[1]) + b[0] + float(c[0]) + float(d) + __half2float(a[0]);
        }"""
        arguments = ["--arg=a={1.5, 2}", "--arg=b={0.25}", "--arg=c={1.125}", "--arg=d=48"]
        self.assertEqual(self.run_source(source, *ONE_THREAD, *arguments, save=["out"])["out"], [53.875])

    def test_a_templated_struct(self):
        source = "template <typename T, int N> struct View { T* data; int extent[N]; };\n" \
                 "__global__ void k(View<float, 2> view, float* out) { out[0] = view.data[1] + view.extent[1]; }"
        arguments = ["--arg=view.data={4, 5}", "--arg=view.extent[1]=7"]
        self.assertEqual(self.run_source(source, *ONE_THREAD, *arguments, save=["out"])["out"], [12])


class WithinOtherText(CommandTest):
    def run_file(self, name, text, *arguments, **options):
        (self.folder / name).write_bytes(text.encode())
        return self.run_source(self.folder / name, *arguments, **options)

    def test_python_keeps_its_line_numbers(self):
        script = 'from pycuda.compiler import SourceModule\n# it\'s a test\nmod = SourceModule("""\n' \
                 '__global__ void k(float* out) {\n    out[0] = missing;\n}\n""")\n'
        for ending in ("\n", "\r\n"):
            self.assertEqual(problems(self.run_file("a.py", script.replace("\n", ending))), [("compile-error", 5)])

    def test_placeholders_and_escapes(self):
        scripts = [
            'import cupy\nSTEP = 3\ncode = f"""\nextern "C" __global__ void k(int* out) {{\n'
            '    out[threadIdx.x] = threadIdx.x * {STEP};\n    if (threadIdx.x == 0) printf("hi\\\\n");\n}}"""\n',
            'import pycuda\nSTEP = 3\ncode = """\n__global__ void k(int* out) {\n'
            '    out[threadIdx.x] = threadIdx.x %% 8 * %(STEP)d;\n    if (threadIdx.x == 0) printf("hi\\\\n");\n}""" % locals()\n',
        ]
        for script in scripts:
            report = self.run_file("a.py", script, "--block=3", save=["out"])
            self.assertEqual((report["out"], report["stdout"]), ([0, 3, 6], "hi\n"))

    def test_load_inline_brings_its_launch(self):
        script = '''from torch.utils.cpp_extension import load_inline
cuda_source = """
__global__ void fill(float* out, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) out[i] = i; }
torch::Tensor make(torch::Tensor x) { fill<<<(x.numel() + 95) / 96, 96>>>(x.data_ptr<float>(), x.numel()); return x; }
"""
cpp_source = "torch::Tensor make(torch::Tensor x);"
'''
        self.assertEqual(self.run_file("a.py", script, save=["out"])["launch"]["block"], [96, 1, 1])

    def test_an_answer_with_several_blocks_runs_its_last_version(self):
        answer = "You wrote:\n```cpp\n__global__ void k(int* out) { out[0] = 1; }\n```\nWrite this:\n```cpp\n" \
                 "__global__ void k(int* out) { out[0] = 2; }\n```\nand launch it:\n```\nk<<<1, 1>>>(d);\n```\n" \
                 "```sh\nnvcc -o k k.cu\n```\n"
        self.assertEqual(self.run_file("a.md", answer, save=["out"])["out"], [2])

    def test_asterisks_are_put_back_in_a_program(self):
        program = """#include <stdio.h>
__global__ void scale(int arr, int num) { int i = blockIdx.xblockDim.x + threadIdx.x; if (i < num) arr[i] = 2i; }
int main() {
    int num = 4, last;
    int d;
    cudaMalloc((void)&d, numsizeof(int));
    scale<<<2, 2>>>(d, num);
    cudaMemcpy(&last, &d[3], sizeof(int), cudaMemcpyDeviceToHost);
    printf("%d", last);
}"""
        report = self.run_source(program, "--repair")
        self.assertEqual((report["stdout"], topics(report)), ("6", ["repaired"]))
