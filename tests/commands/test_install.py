"""An installation works by itself, after a move too, and its man page keeps up with the options."""

import gzip
import json
import re
import subprocess

from harness import WARPBENCH, CommandTest


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


class Install(CommandTest):
    def setUp(self):
        super().setUp()
        output_of("cmake", "--install", WARPBENCH.parent.parent, "--prefix", self.folder / "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved here")
        self.program = self.prefix / "bin/warpbench"

    def test_a_kernel_and_a_program_run(self):
        for example in ("01_Basics/01_vector_add.cu", "06_Whole_programs/01_there_and_back.cu"):
            report = json.loads(output_of(self.program, "run", "--json", self.prefix / "share/warpbench/kernels" / example))
            self.assertTrue(report["ok"] and (report["buffers"] or report["stdout"]))

    def test_nothing_leads_back_to_the_build_or_is_nvidias(self):
        for path in self.prefix.rglob("*"):
            self.assertTrue(path.resolve().is_relative_to(self.prefix), path)
            self.assertNotRegex(path.name, "libnvrtc|libcuda")
        self.assertNotIn("not found", output_of("ldd", *(self.prefix / "bin").iterdir()))

    def test_the_man_page_has_every_option(self):
        page = gzip.decompress((self.prefix / "share/man/man1/warpbench.1.gz").read_bytes()).decode().replace("\\-", "-")
        for verb in ("run", "bench", "check", "explain", "doctor"):
            for option in re.findall(r"^  (--[\w-]+)", output_of(self.program, verb, "--help"), re.M):
                self.assertIn(option, page)
