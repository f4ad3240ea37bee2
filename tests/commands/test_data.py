"""Data files, comparisons and stored launches."""

from harness import CommandTest, problems

COPY = "__global__ void copy(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x]; }"
LAUNCH = ["--grid", "1", "--block", "4", "--arg", "out=empty[4]"]
LAUNCH_FILE_VERSION_1 = """{"version": 1, "kernel": "copy", "launches": {"copy": {
    "grid": "1", "block": "3", "arguments": {"in": "{7, 8, 9}", "out": "empty[block.x]"}}}}"""


class Data(CommandTest):
    def test_tables_as_people_save_them(self):
        for text in ["1.5,2\n3,4\n", "\ufeff1.5,2\r\n\r\n3,4", "Title\na;b\n1,5;2\n3;4\n", '# c\n"1.5"\t"2"\n3\t4\n']:
            with self.subTest(text):
                (self.folder / "in.csv").write_bytes(text.encode())
                report = self.run_source(COPY, *LAUNCH, "--arg", "in=@in.csv", save=["out"])
                self.assertEqual(report["out"], [1.5, 2, 3, 4])

    def test_a_damaged_row_never_passes_for_a_comment_or_a_header(self):
        for text in ["#DIV/0!\n2\n3\n4\n5", "1,2\n#REF!,3\n4,5", "about 1.5\n2\n3\n4\n5", "１\n2\n3\n4\n5"]:
            with self.subTest(text):
                (self.folder / "in.csv").write_bytes(text.encode())
                self.assertIn("is not a number", self.run_source(COPY, *LAUNCH, "--arg", "in=@in.csv")["complaint"])

    def test_tables_from_pandas(self):
        (self.folder / "in.csv").write_text("0,1\n1.5,2.0\n3.0,4.0\n")
        self.assertEqual(self.run_source(COPY, *LAUNCH, "--arg", "in=@in.csv", save=["out"])["out"], [1.5, 2, 3, 4])
        (self.folder / "in.csv").write_text('a\n1.5\n""\n3.0\n4.0\n')
        out = self.run_source(COPY, *LAUNCH, "--arg", "in=@in.csv", save=["out"])["out"]
        self.assertEqual(str(out), "[1.5, nan, 3.0, 4.0]")
        (self.folder / "in.csv").write_text("a,b\n1.5,2.0\n,\n3.0,4.0\n")
        self.assertIn("Line 3 has only commas", self.run_source(COPY, *LAUNCH, "--arg", "in=@in.csv")["complaint"])

    def test_named_columns_go_to_the_members_of_their_names(self):
        source = "__global__ void k(const float2* in, float* out) { out[0] = in[1].x; out[1] = in[1].y; }"
        launch = ["--block=1", "--arg=in=@in.csv", "--arg=out=empty[2]"]
        (self.folder / "in.csv").write_text("y,x\n1,2\n3,4\n")
        self.assertEqual(self.run_source(source, *launch, save=["out"])["out"], [4, 3])
        (self.folder / "in.csv").write_text("y,other\n1,2\n3,4\n")
        self.assertIn("another place", self.run_source(source, *launch)["complaint"])

    def test_expect_compares_shapes(self):
        (self.folder / "wanted.csv").write_text("0;1\n2;3\n4;5\n")
        for shape, status in (("3,2", 0), ("6", 0), ("2,3", 1)):
            report = self.run_source(COPY, "--block=6", "--arg=in=iota[6]", f"--arg=out=empty[{shape}]", "--expect=out=wanted.csv")
            self.assertEqual(report["exit"], status)

    def test_a_png_keeps_its_levels(self):
        source = "__global__ void k(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }"
        launch = ["--block=4", "--arg=out=empty[2,2]"]
        self.run_source(source, *launch, "--arg=in={100, 110, 120, 150}", "--save=out=a.png")
        self.assertEqual(self.run_source(source, *launch, "--arg=in=@a.png", save=["out"])["out"], [100, 110, 120, 150])

    def test_a_png_keeps_sixteen_bits(self):
        source = "__global__ void k(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }"
        launch = ["--block=4", "--arg=out=empty[2,2]"]
        self.run_source(source, *launch, "--arg=in={1, 300, 4097, 65535}", "--save=out=a.png")
        self.assertEqual(self.run_source(source, *launch, "--arg=in=@a.png", save=["out"])["out"], [1, 300, 4097, 65535])

    def test_a_photo_is_turned_upright(self):
        def segment(marker, body):
            return bytes([0xFF, marker]) + (len(body) + 2).to_bytes(2, "big") + body

        # Two flat blocks side by side, of the levels 136 and 128. Each is the code 0, a step of 4 bits, and the end code 0.
        one_code = bytes([1] + [0] * 15)
        picture = (segment(0xDB, bytes([0] + [8] * 64)) + segment(0xC0, bytes([8, 0, 8, 0, 16, 1, 1, 0x11, 0]))
                   + segment(0xC4, b"\x00" + one_code + b"\x04") + segment(0xC4, b"\x10" + one_code + b"\x00")
                   + segment(0xDA, bytes([1, 1, 0, 0, 63, 0])) + bytes([0b01000000, 0b11101111, 0xFF, 0xD9]))
        source = "__global__ void k(const int* in, int* out, int w) { out[0] = w; out[1] = in[0]; out[2] = in[127]; }"
        for code, expected in [(1, [16, 136, 128]), (3, [16, 128, 136]), (6, [8, 136, 128]), (8, [8, 128, 136])]:
            exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0" + bytes([code]) + bytes(6)
            (self.folder / "a.jpg").write_bytes(b"\xff\xd8" + segment(0xE1, exif) + picture)
            report = self.run_source(source, "--grid=1", "--block=1", "--arg=in=@a.jpg", "--arg=w=in.width",
                                     "--arg=out=empty[3]", save=["out"])
            self.assertEqual(report["out"], expected, code)

    def test_source_with_any_line_ending(self):
        for ending in ["\n", "\r\n", "\r"]:
            report = self.run_source(f"// copies{ending}{COPY}{ending}", *LAUNCH, "--arg", "in=iota[4]", save=["out"])
            self.assertEqual(report["out"], [0, 1, 2, 3])

    def test_expect_applies_its_tolerance(self):
        (self.folder / "wanted.csv").write_text("0\n1\n2\n3.01\n")
        expecting = [*LAUNCH, "--arg", "in=iota[4]", "--expect", "out=wanted.csv"]
        self.assertEqual(self.run_source(COPY, *expecting)["exit"], 1)
        self.assertEqual(self.run_source(COPY, *expecting, "--atol", "0.02")["exit"], 0)

    def test_a_launch_file_of_version_1(self):
        (self.folder / "test.launch.json").write_text(LAUNCH_FILE_VERSION_1)
        self.assertEqual(self.run_source(COPY, save=["out"])["out"], [7, 8, 9])

    def test_a_launch_file_for_a_kernel_that_is_gone(self):
        (self.folder / "test.launch.json").write_text(LAUNCH_FILE_VERSION_1)
        report = self.run_source(COPY.replace("copy", "other"))
        self.assertEqual(report["exit"], 2)
        self.assertIn("copy", report["complaint"])

    def test_an_unreadable_launch_file_is_reported(self):
        (self.folder / "test.launch.json").write_text("{ not json")
        report = self.run_source(COPY)
        self.assertNotEqual(report["exit"], 0)
        self.assertIn("test.launch.json", str(report))

    def test_awkward_sizes_find_a_missing_guard(self):
        source = "__global__ void k(float* out, int n) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }"
        launch = ["--arg", "n=256", "--arg", "out=empty[n]", "--block", "64", "--grid", "ceil(n/block.x)"]
        self.assertEqual(problems(self.run_source(source, *launch)), [])
        self.assertEqual(self.run_source(source, *launch, "--awkward-sizes")["exit"], 1)
