"""Runs the warpbench command in a folder of its own. WARPBENCH_TEST_DEVICE chooses the device."""

import ast
import json
import math
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

WARPBENCH = Path(os.environ["WARPBENCH"]).resolve()
RESOURCES = WARPBENCH.parent.parent / "share/warpbench"
DEVICE = os.environ.get("WARPBENCH_TEST_DEVICE", "sim")
IS_SANITIZED = b"__sanitizer" in WARPBENCH.read_bytes()
STRUCT_CODES = {"f4": "f", "f8": "d", "i4": "i", "u4": "I", "u1": "B"}


def read_npy(path):
    data = path.read_bytes()
    end = 10 + int.from_bytes(data[8:10], "little")
    header = ast.literal_eval(data[10:end].decode())
    return list(struct.unpack_from(f"<{math.prod(header['shape'])}{STRUCT_CODES[header['descr'][1:]]}", data, end))


def problems(report):
    return [(found["id"], found["line"]) for found in report["findings"] if found["severity"] != "note"]


class CommandTest(unittest.TestCase):
    address_space_bytes = 0

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def command(self, verb, *arguments, stdin="", environment=None):
        cap = ["prlimit", f"--as={self.address_space_bytes}"] if self.address_space_bytes else []
        done = subprocess.run([*cap, WARPBENCH, verb, "--json", *arguments], cwd=self.folder, input=stdin, text=True,
                              capture_output=True, timeout=120, env=os.environ | (environment or {}))
        return json.loads(done.stdout or '{"findings": []}') | {"exit": done.returncode, "complaint": done.stderr}

    def run_source(self, source, *arguments, save=(), **options):
        """Runs a text or a file. Each buffer named in `save` comes back as a list under its name."""
        if isinstance(source, str):
            (self.folder / "test.cu").write_text(source)
            source = "test.cu"
        saves = [f"--save={name}={name}.npy" for name in save]
        report = self.command("run", source, "--device", DEVICE, *saves, *arguments, **options)
        if save:
            self.assertEqual((problems(report), report["exit"]), ([], 0), report)
        return report | {name: read_npy(self.folder / f"{name}.npy") for name in save}

    def assert_close(self, actual, expected, tolerance=1e-4):
        self.assertEqual(len(actual), len(expected))
        for index, (got, wanted) in enumerate(zip(actual, expected)):
            self.assertAlmostEqual(got, wanted, delta=tolerance * max(1, abs(wanted)), msg=f"element {index}")
