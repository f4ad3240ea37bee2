"""Textures and surfaces as the parameters of a single kernel, and kernels that launch kernels."""

from harness import CommandTest, problems

SAMPLE = """__global__ void sample(cudaTextureObject_t image, const float* x, float* out) {
    out[threadIdx.x] = tex2D<float>(image, x[threadIdx.x], 0.5f); }"""


class Textures(CommandTest):
    def sample(self, image, places):
        return self.run_source(SAMPLE, "--grid=1", "--block=3", f"--arg=image={image}[1,4]", f"--arg=x={{{places}}}",
                               "--arg=out=empty[3]", save=["out"])["out"]

    def test_the_field_says_how_it_is_sampled(self):
        self.assertEqual(self.sample("{0,8,16,32}", "-3, 1.75, 9"), [0, 8, 32])
        self.assertEqual(self.sample("linear({0,8,16,32})", "1, 1.75, 9"), [4, 10, 32])
        self.assertEqual(self.sample("border({1,8,16,32})", "-1, 0, 4"), [0, 1, 0])
        self.assertEqual(self.sample("normalized(wrap({0,8,16,32}))", "0.3, 1.3, -0.1"), [8, 8, 32])

    def test_each_geometry_gets_a_guess(self):
        for fetch in ["tex1Dfetch<float>(t, x)", "tex1D<float>(t, x)", "tex2D<float4>(t, x, y).z", "tex2D<unsigned char>(t, x, y)",
                      "tex3D<float>(t, x / 8, y / 8, 2)", "tex2DLayered<float>(t, x, y, 1)", "texCubemap<float>(t, x - 99, y - 99, 50)"]:
            with self.subTest(fetch):
                report = self.run_source(f"""__global__ void k(cudaTextureObject_t t, float* out, int width, int height) {{
                    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
                    if (x < width && y < height) out[y * width + x] = {fetch}; }}""", save=["out"])
                self.assertGreater(len(set(report["out"])), 20)

    def test_a_surface_is_read_back(self):
        report = self.run_source("""__global__ void k(cudaSurfaceObject_t s) { float old;
            surf2Dread(&old, s, threadIdx.x * 4, threadIdx.y); surf2Dwrite(old * 0.5f, s, threadIdx.x * 4, threadIdx.y); }""",
                                 "--grid=1", "--block=2,2", "--arg=s=iota[2,2]", save=["s"])
        self.assertEqual(report["s"], [0, 0.5, 1, 1.5])

    def test_modes_are_only_for_textures(self):
        self.assertIn("is for textures", self.run_source(SAMPLE, "--arg=x=linear(ones)[4]")["complaint"])

    def test_a_kernel_launches_kernels(self):
        report = self.run_source("""__global__ void child(int* out, char add, double scale) { out[threadIdx.x] = (threadIdx.x + add) * scale; }
            __global__ void parent(int* out) { child<<<1, 2>>>(out + 2 * threadIdx.x, threadIdx.x, 10); }""",
                                 "--kernel=parent", "--grid=1", "--block=2", "--arg=out=empty[4]", save=["out"])
        self.assertEqual((report["out"], problems(report)), ([0, 10, 10, 20], []))

    def test_a_kernel_calls_the_runtime(self):
        report = self.run_source("""__global__ void k(int* out) { int* scratch;
            out[0] = cudaMalloc((void**)&scratch, 8); scratch[1] = 5; out[1] = scratch[1]; out[2] = cudaFree(scratch); }""",
                                 "--grid=1", "--block=1", "--arg=out=empty[3]", save=["out"])
        self.assertEqual((report["out"], problems(report)), ([0, 5, 0], []))
