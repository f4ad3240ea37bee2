"""Line costs and sweeps, and what only a GPU has: guard zones, follow-up checks and timing."""

import json
import unittest

from harness import DEVICE, CommandTest, problems

SCALE = """__global__ void k(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i] * 2;
}"""
needs_gpu = unittest.skipUnless(DEVICE == "gpu", "needs a GPU")


def sized(n, *more):
    return [f"--arg=n={n}", "--arg=in=random[n]", "--arg=out=empty[n]", "--block=256", "--grid=ceil(n/256)", *more]


class Costs(CommandTest):
    def lines_of(self, body, element="float"):
        source = f"__global__ void k({element}* in, {element}* out) {{ int t = threadIdx.x;\n{body}\n}}"
        report = self.run_source(source, "--profile", "--grid=2", "--block=32", "--arg=in=ones[2048]",
                                 "--arg=out=zeros[64]", "--no-checks")
        return {line["line"]: line for line in report["lines"]}

    def test_sectors_follow_the_stride(self):
        for stride, sectors in ((0, 1), (1, 4), (2, 8), (8, 32), (33, 32)):
            line = self.lines_of(f"float x = in[t * {stride}];\nout[t] = x;")[2]
            self.assertEqual((line["global_sectors"], bool(line["notes"])), (2 * sectors, stride > 1), stride)

    def test_wavefronts_follow_the_banks(self):
        for element, stride, wavefronts in (("float", 0, 1), ("float", 1, 1), ("float", 2, 2), ("float", 32, 32),
                                            ("float", 33, 1), ("double", 1, 2), ("double", 0, 1), ("char", 1, 1)):
            lines = self.lines_of(f"volatile __shared__ {element} s[1100];\nauto x = s[t * {stride}];\nout[t] = x;", element)
            self.assertEqual(lines[3]["shared_wavefronts"], 2 * wavefronts, (element, stride))

    def test_neighbouring_words_are_loaded_together_if_they_are_aligned(self):
        for row, wavefronts in ((8, 4), (10, 4), (9, 8)):
            lines = self.lines_of(f"__shared__ float s[2][{row}]; s[t / 16][t % 8] = in[t]; __syncthreads(); float x = 0;\n"
                                  "for (int k = 0; k < 8; ++k) x += s[t / 16][k];\nout[t] = x;")
            self.assertEqual(lines[3]["shared_wavefronts"], 2 * wavefronts, row)

    def test_shared_atomics_cost_what_the_hardware_counted(self):
        indices = ("t", "t % 4", "t / 2", "t * 32", "t % 4 * 32", "int(in[t])", "0")
        for element, update, counts in (
                ("int", "atomicAdd(p, in[t])", (1, 8, 2, 32, 32, 32, 1)),
                ("int", "atomicAdd(p, 1)", (1, 1, 1, 32, 4, 1, 1)),
                ("int", "in[t + 99] += atomicAdd(p, 1)", (1, 8, 2, 32, 32, 32, 1)),
                ("int", "atomicCAS(p, 1, t)", (2, 16, 4, 64, 64, 64, 64)),
                ("float", "atomicAdd(p, in[t])", (3, 24, 6, 592, 186, 96, 96)),
                ("double", "atomicAdd(p, in[t])", (6, 36, 10, 336, 185, 128, 128))):
            steps = "".join(f"{{ auto* p = &s[{index}]; {update}; }}\n" for index in indices)
            lines = self.lines_of(f"__shared__ {element} s[1024];\n{steps}out[t] = s[t];", element)
            self.assertEqual([lines[3 + at]["shared_wavefronts"] // 2 for at in range(len(indices))], list(counts), update)

    def test_contended_atomics_are_named_unless_the_compiler_merges_them(self):
        body = "__shared__ {0} sum;\natomicAdd(&sum, in[t]);\natomicAdd(out + blockIdx.x, sum + t);"
        floats, integers = (self.lines_of(body.format(element), element) for element in ("float", "int"))
        self.assertEqual(floats[3]["notes"], ["up to 32 lanes take turns to update sum: combine within the warp first"])
        self.assertEqual((floats[4]["global_sectors"], integers[4]["global_sectors"]), (64, 2))
        self.assertEqual(integers[3]["notes"] + integers[4]["notes"], [])

    def test_a_conflict_is_named_with_its_cure(self):
        lines = self.lines_of("__shared__ float tile[32][32];\ntile[t][0] = t; __syncthreads();\nout[t] = tile[0][t];")
        self.assertEqual((lines[3]["notes"], lines[4]["notes"]), (["32-way bank conflict on tile: pad the row"], []))

    def test_lanes_count_only_the_threads_that_take_a_branch(self):
        line = self.lines_of("if (t < 5)\nout[t] = in[t] * in[t + 9];")[3]
        self.assertEqual(line["active_lanes"], 5 * line["warp_instructions"])


class Sweeps(CommandTest):
    def sweep(self, source, *arguments):
        (self.folder / "test.cu").write_text(source)
        return self.command("bench", "test.cu", "--device", DEVICE, *arguments)

    def test_a_fixed_grid_is_scaled_with_the_block(self):
        report = self.sweep(SCALE, *sized(5000)[:-1], "--grid=20", "--sweep=block=32,1024,2048")
        self.assertEqual([bool(point["problem"]) for point in report["sweep"]], [False, False, True])

    def test_other_results_are_never_the_best(self):
        report = self.sweep(SCALE.replace("* 2", "* F"), *sized(5000), "-DF=2", "--sweep=F=0,2", "--sweep=block=64")
        self.assertEqual([(point["values"], "differ" in point["problem"], point["best"]) for point in report["sweep"]],
                         [("F=0 block=64", True, False), ("F=2 block=64", False, DEVICE == "gpu")])

    def test_a_macro_that_the_source_fixes_is_refused(self):
        self.assertIn("#ifndef F", self.sweep("#define F 2\n" + SCALE, "--sweep=F=1,2")["complaint"])

    def test_the_simulator_is_never_timed_as_a_gpu(self):
        (self.folder / "test.cu").write_text(SCALE)
        self.assertIn("Only a GPU", self.command("bench", "test.cu", "--device=sim")["complaint"])

    @needs_gpu
    def test_the_best_is_saved(self):
        report = self.sweep(SCALE, *sized(1 << 22), "--sweep=block=32,256", "--apply")
        self.assertEqual([point["best"] for point in report["sweep"]], [False, True])
        self.assertEqual(json.loads((self.folder / "test.launch.json").read_text())["launches"]["k"]["block"], "256")


@needs_gpu
class OnGpu(CommandTest):
    def test_guard_zones_catch_an_overrun_without_the_simulator(self):
        for index, stray in (("i + 1", "out[1001]"), ("i - 1", "out[-1]")):
            report = self.run_source(SCALE.replace("out[i]", f"out[{index}]").replace("float", "char"), *sized(1001), "--no-checks")
            self.assertIn(stray, report["findings"][0]["message"])

    def test_a_fault_gets_its_line_and_thread(self):
        report = self.run_source(SCALE.replace("in[i]", "in[i == 777777 ? 2000000000 : i]"), *sized(1 << 20))
        self.assertEqual(problems(report), [("out-of-bounds", 3)])
        self.assertIn("Thread (49,0,0) of block (3038,0,0) read in[2000000000]", report["findings"][0]["message"])

    def test_a_large_launch_is_sampled_up_to_its_last_block(self):
        slow = SCALE.replace("in[i] * 2", "powf(in[i], tanf(i))")
        clean = self.run_source(slow, *sized(1 << 28), "--check-time=0.1")
        self.assertEqual(problems(clean), [])
        self.assertLess(clean["checked"]["blocks"], clean["checked"]["of"])
        faulty = self.run_source(slow.replace("in[i]", "in[i + 1]"), *sized(1 << 28), "--check-time=0.1")
        self.assertEqual(problems(faulty), [("out-of-bounds", 3)])

    def test_an_endless_loop_gets_its_line(self):
        report = self.run_source(SCALE.replace("if (i < n)", "while (((volatile float*)in)[0] < 2)"), *sized(256), "--timeout=0.3")
        self.assertEqual(problems(report), [("timeout", 3)])

    def test_a_programs_race_is_found(self):
        report = self.run_source("__global__ void k(int* a, int* b) {\na[0] += b[-1] + 1;\n}\nint main() { int* p; cudaMalloc(&p, 16);"
                                 "cudaMemset(p, 0, 16); k<<<2, 32>>>(p, p + 2); cudaDeviceSynchronize(); }")
        self.assertEqual(problems(report), [("race", 2)])

    def test_pointers_in_a_programs_memory_are_followed(self):
        source = ("__device__ int* extra;\n__global__ void k(int** rows) {\nrows[1][threadIdx.x] = extra[threadIdx.x + STRAY];\n}\n"
                  "int main() { int *p[3], **rows; for (int*& row : p) { cudaMalloc(&row, 128); cudaMemset(row, 0, 128); }"
                  "cudaMalloc(&rows, 16); cudaMemcpy(rows, p, 16, cudaMemcpyDefault); cudaMemcpyToSymbol(extra, p + 2, 8);"
                  "k<<<1, 32>>>(rows); }")
        clean = self.run_source(source, "-DSTRAY=0")
        self.assertEqual((problems(clean), clean["checked"]["blocks"]), ([], 1))
        self.assertEqual(problems(self.run_source(source, "-DSTRAY=1")), [("out-of-bounds", 3)])

    def test_a_later_launch_from_the_same_line_is_checked(self):
        report = self.run_source("__global__ void k(int* a, int n) {\nif (n < 8) a[0] += 1;\n}\nint main() { int* p; cudaMalloc(&p, 4);"
                                 "cudaMemset(p, 0, 4); for (int n = 4096; n > 1; n /= 2) k<<<n, 32>>>(p, n); }")
        self.assertEqual(problems(report), [("race", 2)])

    def test_the_simulator_is_compared_with(self):
        self.assertEqual(problems(self.run_source(SCALE, *sized(1000), "--compare-sim")), [])
        self.assertEqual(problems(self.run_source(SCALE.replace("in[i] * 2", "clock()"), *sized(1000), "--compare-sim")), [("mismatch", 0)])

    def test_timing_restores_the_inputs_and_shows_one_launch(self):
        (self.folder / "test.cu").write_text("__device__ int launches[1];\n__global__ void k(float* x) { int i = blockIdx.x * 256 + threadIdx.x;"
                                             "assert(x[i] == 1); x[i] += 1; if (i == 0) assert(launches[0]++ == 0); }")
        report = self.command("bench", "test.cu", "--block=256", "--grid=65536", "--arg=x=ones[256*65536]", "--arg=launches=keep")
        self.assertEqual((report["buffers"][0]["min"], report["buffers"][0]["max"], report["timing"]["bytes"]), (2, 2, (1 << 27) + 8))
        self.assertLess(report["timing"]["bytes_per_second"], report["timing"]["peak_bytes_per_second"] * 1.3)
