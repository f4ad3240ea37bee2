"""The doctor, facing stand-in drivers and toolkit trees."""

import os
import re
import subprocess
from pathlib import Path

from harness import CommandTest

DRIVER = """
#include <string.h>
int cuInit(int) { return STATUS; }
int cuDriverGetVersion(int* version) { *version = VERSION; return 0; }
int cuDeviceGetCount(int* count) { *count = 1; return 0; }
int cuDeviceGet(int* device, int) { *device = 0; return 0; }
int cuDeviceGetName(char* name, int, int) { strcpy(name, "Stand-in"); return 0; }
int cuDeviceTotalMem_v2(size_t* bytes, int) { *bytes = 1 << 30; return 0; }
int cuDeviceGetAttribute(int* value, int which, int) { *value = which == 75 ? MAJOR : which == 76 ? 0 : 32; return 0; }
"""
OTHER_CALLS = """cuGetErrorName cuGetErrorString cuDevicePrimaryCtxRetain cuDevicePrimaryCtxRelease_v2 cuCtxSetCurrent
cuCtxSynchronize cuMemGetInfo_v2 cuMemAlloc_v2 cuMemFree_v2 cuMemcpy
cuMemsetD8_v2 cuMemcpyHtoD_v2 cuMemcpyDtoH_v2 cuMemsetD32_v2 cuModuleLoadData cuModuleUnload
cuModuleGetFunction cuModuleGetGlobal_v2 cuFuncSetAttribute cuLaunchKernel cuLaunchCooperativeKernel cuEventCreate
cuEventRecord cuEventQuery cuEventElapsedTime cuOccupancyMaxActiveBlocksPerMultiprocessor cuArray3DCreate_v2
cuArrayDestroy cuMemcpy3D_v2 cuTexObjectCreate cuTexObjectDestroy cuSurfObjectCreate cuSurfObjectDestroy cuLinkCreate_v2
cuLinkAddData_v2 cuLinkAddFile_v2 cuLinkComplete cuLinkDestroy"""


class Doctor(CommandTest):
    def setUp(self):
        super().setUp()
        (self.toolkit,) = [found for found in self.command("doctor")["toolkits"] if found["used"]]

    def diagnose(self, status=0, version=13000, major=9, **environment):
        source = 'extern "C" {' + DRIVER + re.sub(r"\w+", r"int \g<0>() { return 999; }", OTHER_CALLS) + "}"
        subprocess.run(["c++", "-xc++", "-shared", "-fPIC", "-o", self.folder / "libcuda.so", "-", f"-DSTATUS={status}",
                        f"-DVERSION={version}", f"-DMAJOR={major}"], input=source, text=True, check=True)
        environment.setdefault("WARPBENCH_CUDA_PATH", str(Path(self.toolkit["library"]).parent.parent))
        environment.setdefault("WARPBENCH_DRIVER", str(self.folder / "libcuda.so"))
        self.report = self.command("doctor", environment=environment)
        return [found["id"] for found in self.report["findings"]], self.report["device"]["kind"]

    def test_a_sound_set_up(self):
        self.assertEqual(self.diagnose(), ([], "gpu"))

    def test_no_driver(self):
        self.assertEqual(self.diagnose(WARPBENCH_DRIVER=str(self.folder / "absent.so")), (["no-driver"], "sim"))

    def test_a_driver_that_is_too_old(self):
        self.assertEqual(self.diagnose(version=11040), (["driver-too-old"], "sim"))

    def test_a_gpu_that_is_too_old(self):
        self.assertEqual(self.diagnose(major=3), (["gpu-not-supported"], "sim"))

    def test_a_hidden_gpu(self):
        self.assertEqual(self.diagnose(status=100, CUDA_VISIBLE_DEVICES="-1"), (["gpu-hidden"], "sim"))

    def test_headers_of_another_toolkit(self):
        library = Path(self.toolkit["library"])
        for folder in ("lib", "include"):
            (self.folder / folder).mkdir()
        subprocess.run(["cp", "--reflink=auto", library, self.folder / "lib" / f"libnvrtc.so.{library.name[12:14]}"],
                       check=True)
        (self.folder / "include/cuda_runtime_api.h").write_text("#define CUDART_VERSION 11080\n")
        self.assertIn("mixed-toolkits", self.diagnose(WARPBENCH_CUDA_PATH=str(self.folder))[0])

    def test_nvrtc_12_beside_13(self):
        both = os.environ.get("WARPBENCH_TEST_BOTH_NVRTC")
        if not both:
            self.skipTest("WARPBENCH_TEST_BOTH_NVRTC does not name the folders of NVRTC 13 and 12")
        for version, major, series in [(13000, 9, 13), (12090, 9, 12), (13000, 6, 12)]:
            self.assertEqual(self.diagnose(version=version, major=major, WARPBENCH_CUDA_PATH=both), ([], "gpu"))
            self.assertEqual([found["version"] // 1000 for found in self.report["toolkits"] if found["used"]], [series])

    def test_no_toolkit(self):
        self.assertIn("no-compiler", self.diagnose(WARPBENCH_CUDA_PATH=str(self.folder))[0])

    def test_a_gpu_that_was_asked_for_is_never_replaced(self):
        (self.folder / "k.cu").write_text("__global__ void k() {}")
        report = self.command("run", "k.cu", "--device", "gpu", environment={"WARPBENCH_DRIVER": "/absent.so"})
        self.assertNotEqual(report["exit"], 0)
        self.assertIn("driver", str(report))
