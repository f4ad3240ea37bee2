"""Hostile and awkward input gets a quick, clear answer. Everything runs under a cap on memory."""

import os
import shutil
import struct
import subprocess
import unittest

from harness import IS_SANITIZED, CommandTest, problems

FILL = "__global__ void k(float* out) { out[threadIdx.x] = %s; }\n"
ONE_BLOCK = ("--grid=1", "--block=4", "--arg=out=empty[4]")


def npy(header, data=b""):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data


class Limits(CommandTest):
    address_space_bytes = 0 if IS_SANITIZED else 6 << 30  # a sanitizer reserves terabytes

    def assert_refused(self, report, words):
        self.assertIn(report["exit"], (1, 2), report)
        self.assertRegex(" ".join(found["message"] for found in report["findings"]), words)

    def test_sources_that_are_no_code(self):
        for content, words in ((b"", "no kernel"), (b"\x7fELF\0\0\1", "binary"), (b"/" * (9 << 20), "limit of 8 MiB")):
            (self.folder / "odd.cu").write_bytes(content)
            self.assert_refused(self.run_source(self.folder / "odd.cu"), words)

    def test_include_loops(self):
        (self.folder / "a.h").write_text('#include "b.h"\n')
        (self.folder / "b.h").write_text('#include "a.h"\n')
        self.assert_refused(self.run_source('#include "a.h"\n' + FILL % 1), "includes itself")

    def test_a_header_without_end(self):
        self.assert_refused(self.run_source('#include "/dev/zero"\n' + FILL % 1), "limit of")

    def test_nesting(self):
        self.assertEqual(self.run_source(FILL % ("(" * 200 + "1" + ")" * 200), *ONE_BLOCK, save=["out"])["out"], [1] * 4)
        self.assert_refused(self.run_source(FILL % ("(" * 50000 + "1" + ")" * 50000)), "nested more than 256")
        self.assert_refused(self.run_source(FILL % "+".join(["out[1]"] * 200000)), "too deep")

    def test_bombs(self):
        templates = ("template <int N, class T> struct A { static const int v = A<N - 1, T*>::v + A<N - 1, T[1]>::v; };"
                     "template <class T> struct A<0, T> { static const int v = 1; };" + FILL % "A<40, int>::v")
        macros = "#define A0 ;\n" + "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(40)) + FILL % "1 A40"
        for source in (templates, macros):
            self.assert_refused(self.run_source(source), "limit of")

    def test_buffers(self):
        self.assert_refused(self.run_source(FILL % 1, "--arg=out=ones[1e10]"), "limit is 4 GiB")
        many = "__global__ void k(%s) {}" % ", ".join(f"char* p{n}" for n in range(80))
        self.assert_refused(self.run_source(many, *(f"--arg=p{n}=ones[4e9]" for n in range(80))), "buffers need 298 GiB")

    def test_time_stack_and_output(self):
        endless = self.run_source('__global__ void k() { for (;;) printf("%2000000000d", 1); }', "--timeout=1", "--block=1")
        self.assertIn("timeout", [found["id"] for found in endless["findings"]])
        self.assertLess(len(endless["stdout"]), 5 << 20)
        deep = "__device__ float f(float* p, int n) { return n ? p[n % 2] * f(p, n - 1) - f(p, 0) : *p; }" + FILL % "f(out + 4, 99999)"
        self.assertEqual(problems(self.run_source(deep, "--block=1", "--grid=1", "--arg=out=ones[6]")), [("stack-overflow", 1)])

    def test_npy_files_that_lie(self):
        for header, data in (("{'descr': '<f4', 'fortran_order': False, 'shape': (4,)}", b"1234"),
                             ("{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296)}", b""),
                             ("{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", b"12345678"), ("{'descr'", b"")):
            (self.folder / "a.npy").write_bytes(npy(header, data))
            self.assert_refused(self.run_source(FILL % 1, "--arg=out=@a.npy"), r"a\.npy")

    def test_values_that_do_not_fit(self):
        for value in ("c=300", "u=-1", "u=0.5", "f=1e60", "bytes={1, 999}"):
            source = "__global__ void k(char c, unsigned u, float f, char* bytes) {}"
            self.assert_refused(self.run_source(source, "--arg", value), "fit|whole")

    def test_a_kernel_may_allocate_and_free_without_end(self):
        source = """__global__ void k(int* failures) { for (int round = 0; round < 1100; ++round) {
            volatile int* p = (int*)malloc(4); if (p) *p = round; else atomicAdd(failures, 1); free((void*)p); } }"""
        report = self.run_source(source, "--grid=4", "--block=256", "--arg=failures=zeros[1]", "--timeout=100", save=["failures"])
        self.assertEqual(report["failures"], [0])

    def test_addresses_that_are_used_again_are_checked_afresh(self):
        report = self.run_source("""__global__ void k(int* p) { p[1] += 1; }
            int main() { int* p; for (int round = 0; round < 70000; ++round) { cudaMalloc(&p, 64); cudaMemset(p, 0, 64); cudaFree(p); }
                cudaMalloc(&p, 8); k<<<1, 1>>>(p);
                cudaMalloc(&p, 4); k<<<1, 1>>>(p); }""")
        self.assertEqual(problems(report), [("uninitialized-read", 1), ("out-of-bounds", 1)])

    def test_a_long_string_is_printed_whole(self):
        report = self.run_source('__global__ void k(char* s) { printf("%s|", s); }', "--grid=1", "--block=1",
                                 "--arg=s=formula(i < 5000 ? 65 : 0)[5001]")
        self.assertEqual(report["stdout"], "A" * 5000 + "|")

    def test_a_full_disk(self):
        (self.folder / "full.npy").symlink_to("/dev/full")
        self.assert_refused(self.run_source(FILL % 1, *ONE_BLOCK, "--save=out=full.npy"), "No space left")

    def test_folders_that_cannot_be_written(self):
        nowhere = {name: "/proc/none" for name in ("XDG_CACHE_HOME", "TMPDIR")}
        self.assertEqual(self.run_source('#include <cstdio>\nint main() { puts("a"); }', environment=nowhere)["stdout"], "a\n")
        self.assert_refused(self.run_source(FILL % 1, *ONE_BLOCK, "--save=out=/proc/a.npy"), "Cannot write /proc/a.npy")

    def test_paths_with_spaces_and_other_letters(self):
        source = self.folder / "Größe's 日本" / "mein $kern.cu"
        source.parent.mkdir()
        (source.parent / "kopf é.h").write_text("\n__device__ void poke(int* p) { p[-1] = 1; }")
        source.write_text('#include "kopf é.h"\n__global__ void k(int* p) { poke(p); }\nint main() { int* p; cudaMalloc(&p, 4); k<<<1, 1>>>(p); }')
        self.assertEqual([(found["file"], found["line"]) for found in self.run_source(source)["findings"]], [(str(source.parent / "kopf é.h"), 2)])
        self.assert_refused(self.run_source(source.rename(self.folder / 'a"b.cu')), "quotation mark")

    @unittest.skipUnless(shutil.which("localedef") and os.path.exists("/usr/share/i18n/locales/de_DE"), "needs the locales package")
    def test_a_decimal_comma_locale(self):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", self.folder / "de_DE.UTF-8"], check=True)
        german = {"LOCPATH": str(self.folder), "LC_ALL": "de_DE.UTF-8"}
        report = self.run_source('__global__ void k(float* out, float x) { printf("%.2f", *out += x); }', "--grid=1", "--block=1",
                                 "--arg=x=1.5*0.5", "--arg=out={0.5}", "--save=out=a.csv", environment=german)
        self.assertEqual((report["stdout"], (self.folder / "a.csv").read_text()), ("1.25", "1.25\n"))

    def test_the_cache_is_private(self):
        self.run_source("int main() {}", environment={"XDG_CACHE_HOME": str(self.folder), "CXX": "false"})
        self.assertEqual((self.folder / "warpbench").stat().st_mode & 0o077, 0)
