"""Each example of the gallery, with its own launch, against a result worked out here."""

import itertools
import math
import unittest

from harness import DEVICE, RESOURCES, CommandTest, problems


class Gallery(CommandTest):
    def example(self, name, *save, arguments=()):
        (path,) = (RESOURCES / "kernels").glob(f"*/*_{name}.cu")
        report = self.run_source(path, *arguments, save=save)
        return [report[buffer] for buffer in save] if save else report

    def test_vector_add(self):
        (total,) = self.example("vector_add", "sum")
        self.assert_close(total, [math.sin(i / 40) + i / 500 for i in range(1000)])

    def test_hello_threads(self):
        lines = [f"Thread {i % 4} of block {i // 4} is number {i}" for i in range(12)]
        self.assertCountEqual(self.example("hello_threads")["stdout"].splitlines(), lines)

    def test_grid_stride_loop(self):
        (y,) = self.example("grid-stride_loop", "y")
        self.assert_close(y, [i / 2000 + 2 * math.cos(i / 300) for i in range(10000)])

    def test_reduction(self):
        values, sums = self.example("reduction", "in", "sums")
        self.assert_close(sums, [sum(values[at:at + 256]) for at in range(0, 20000, 256)])

    def test_warp_shuffle(self):
        self.assertEqual(self.example("warp_shuffle", "total"), [[sum(range(1000))]])

    def test_scan(self):
        values, totals = self.example("scan", "in", "totals")
        self.assertEqual(totals, list(itertools.accumulate(values)))

    def test_histogram(self):
        values, counts = self.example("histogram", "in", "counts")
        bins = [min(int(value * 64), 63) for value in values]
        self.assertEqual(counts, [bins.count(index) for index in range(64)])

    def test_bitonic_sort(self):
        (keys,) = self.example("bitonic_sort", "keys", arguments=["--arg", "keys=formula(i*37%256)[256]"])
        self.assertEqual(keys, list(range(256)))

    def test_transpose(self):
        matrix, out = self.example("transpose", "in", "out")
        self.assertEqual(out, [matrix[y * 300 + x] for x in range(300) for y in range(200)])

    def test_tiled_matmul(self):
        a, b, c = self.example("tiled_matmul", "A", "B", "C")
        self.assert_close(c, [sum(a[row * 70 + k] * b[k * 150 + column] for k in range(70))
                              for row in range(120) for column in range(150)])

    def test_sparse_matrix_times_vector(self):
        x, y = self.example("sparse_matrix_times_vector", "x", "y")
        self.assert_close(y, [x[row - 1] - 2 * x[row] + x[(row + 1) % 500] for row in range(500)])

    def test_softmax(self):
        scores, out = self.example("softmax", "scores", "out")
        rows = [[math.exp(score) for score in scores[at:at + 100]] for at in range(0, 6400, 100)]
        self.assert_close(out, [value / sum(row) for row in rows for value in row], 1e-6)

    def test_blur(self):
        image, out = self.example("blur", "in", "out")
        around = list(itertools.product(range(-4, 5), repeat=2))
        self.assert_close(out[::37], [
            sum(image[min(max(i // 320 + dy, 0), 239) * 320 + min(max(i % 320 + dx, 0), 319)] for dy, dx in around) / 81
            for i in range(0, 320 * 240, 37)])

    def test_mandelbrot(self):
        def shade(index):
            c = complex(-0.7453 + (index % 512 - 256) * 0.012 / 512, 0.1127 + (index // 512 - 256) * 0.012 / 512)
            z, steps = 0, 0
            while steps < 500 and abs(z) < 2:
                z, steps = z * z + c, steps + 1
            return math.log(steps) if steps < 500 else 3

        (image,) = self.example("mandelbrot", "image")
        sample = range(0, 512 * 512, 263)
        # On the set's edge, single and double precision part ways.
        self.assertGreater(sum(abs(image[i] - shade(i)) < 1e-4 for i in sample), 0.9 * len(sample))

    def test_colours(self):
        image, out = self.example("colours", "in", "out")
        centre = 4 * (120 * 320 + 150)
        self.assertEqual(out[:4], image[:4])
        self.assertEqual(out[centre:centre + 4], [image[centre + channel] for channel in (1, 2, 0, 3)])

    @unittest.skipUnless(DEVICE == "sim", "needs the simulator's checks")
    def test_find_the_bug(self):
        for name, fault in [("one_too_many", "out-of-bounds"), ("too_early", "race"), ("lost_updates", "race"),
                            ("missing_edge", "unwritten-output")]:
            with self.subTest(name):
                self.assertIn(fault, dict(problems(self.example(name))))

    def test_programs(self):
        for name, printed in [("there_and_back", "999 squared is 998001\n"), ("heat", "Total heat: 400.0\n"),
                              ("checking_errors", "1024 threads ran\n")]:
            with self.subTest(name):
                report = self.example(name)
                self.assertEqual((report["stdout"], problems(report)), (printed, []))
