// Code is pasted over the first example and run with one key. These tests use a GPU if there is one.
#include "tests/window/WindowTest.h"

#include <QListView>
#include <QPlainTextEdit>

namespace wb {
namespace {
class Pasting : public WindowTest {
protected:
    void pasteAndRun(const char* code) {
        open();
        paste(code);
        run();
        photograph(testing::UnitTest::GetInstance()->current_test_info()->name());
        for (const Finding& finding : document().findings())
            ASSERT_EQ(finding.severity, Severity::Note) << finding.message;
        if (environment("WARPBENCH_TEST_DEVICE") == "gpu") {
            ASSERT_TRUE(document().latestRun()->device.device.isGpu());
        }
    }

    void expectShown(const std::string& name, const std::function<double(size_t)>& expected) {
        ASSERT_EQ(view().original().name, name);
        ASSERT_GE(view().original().count(), 256U);
        for (size_t element = 0; element < view().original().count(); ++element)
            ASSERT_NEAR(view().textOf(element).toDouble(), expected(element), 1e-4 * (1 + std::abs(expected(element))));
    }
};

TEST_F(Pasting, TheFirstStartShowsAPicture) {
    open();
    EXPECT_EQ(view().kind(), ViewKind::Image);
    EXPECT_GT(std::ranges::max(valuesOf("image")), std::ranges::min(valuesOf("image")));
}

TEST_F(Pasting, VectorAdd) {
    pasteAndRun(R"(__global__ void add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
})");
    expectShown("c", [a = valuesOf("a"), b = valuesOf("b")](size_t at) { return a[at] + b[at]; });
}

TEST_F(Pasting, Stencil) {
    pasteAndRun(R"(__global__ void smooth(const float* in, float* out, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h) return;
    int i = y * w + x;
    bool edge = x == 0 || y == 0 || x == w - 1 || y == h - 1;
    out[i] = edge ? in[i] : (in[i - 1] + in[i + 1] + in[i - w] + in[i + w]) / 4;
})");
    ASSERT_EQ(view().shape().size(), 2U);
    expectShown("out", [in = valuesOf("in"), width = view().shape()[1]](size_t at) {
        const bool isEdge = at % width == 0 || at % width == width - 1 || at < width || at + width >= in.size();
        return isEdge ? in[at] : (in[at - 1] + in[at + 1] + in[at - width] + in[at + width]) / 4;
    });
}

TEST_F(Pasting, TiledMatrixProduct) {
    pasteAndRun(R"(#define T 16
__global__ void product(const float* A, const float* B, float* C, int N) {
    __shared__ float a[T][T], b[T][T];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * T + ty, col = blockIdx.x * T + tx;
    float sum = 0;
    for (int t = 0; t < N / T; ++t) {
        a[ty][tx] = A[row * N + t * T + tx];
        b[ty][tx] = B[(t * T + ty) * N + col];
        __syncthreads();
        for (int k = 0; k < T; ++k) sum += a[ty][k] * b[k][tx];
        __syncthreads();
    }
    C[row * N + col] = sum;
})");
    expectShown("C", [a = valuesOf("A"), b = valuesOf("B"), side = view().shape().back()](size_t at) {
        double sum = 0;
        for (size_t step = 0; step < side; ++step)
            sum += a[at / side * side + step] * b[step * side + at % side];
        return sum;
    });
}

TEST_F(Pasting, AKernelInAPythonScriptRunsAndTheScriptIsLeftAlone) {
    const char* script = R"py(import cupy as cp
# It's “only” a test
twice = cp.RawKernel(r'''
extern "C" __global__ void twice(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 2 * in[i];
}''', 'twice')
)py";
    pasteAndRun(script);
    EXPECT_EQ(editor().bytes(), script);
    expectShown("out", [in = valuesOf("in")](size_t at) { return 2 * in[at]; });
}

TEST_F(Pasting, EatenAsterisksComeBackAndOneUndoTakesThemOutAgain) {
    const std::string eaten = R"(__global__ void twice(const float in, float out, int n) {
    int i = blockIdx.xblockDim.x + threadIdx.x;
    if (i < n) out[i] = 2in[i];
})";
    open();
    paste(QString::fromStdString(eaten));
    waitFor([&] { return document().latestRun()->inferred.spec.kernel == "twice"; });
    waitUntilIdle();
    EXPECT_THAT(editor().bytes(), testing::HasSubstr("blockIdx.x*blockDim.x"));
    expectShown("out", [in = valuesOf("in")](size_t at) { return 2 * in[at]; });
    editor().undo();
    waitFor([&] { return hasErrors(document().findings()); });
    waitUntilIdle();
    EXPECT_EQ(editor().bytes(), eaten);
}

TEST_F(Pasting, FixAllAppliesTheCertainFixesOnly) {
    open();
    paste(R"(__device__ float lowest() { return -FLT_MAX; }
float bias() { return 1; }
float gain() { return 2; }
__global__ void k(float* out, int count) {
    out[threadIdx.x] = bias();
    out[threadIdx.x] *= gain();
    out[0] = cuont;
})");
    run();
    press(Qt::Key_Period, Qt::ControlModifier | Qt::AltModifier);
    const std::string text = editor().bytes();
    EXPECT_THAT(text, testing::HasSubstr("__host__ __device__ float bias"));
    EXPECT_THAT(text, testing::HasSubstr("__host__ __device__ float gain"));
    EXPECT_THAT(text, testing::HasSubstr("cuont"));
    editor().undo();
    EXPECT_THAT(editor().bytes(), testing::Not(testing::HasSubstr("__host__")));
}

TEST_F(Pasting, ConstantsAreFieldsWithReasons) {
    pasteAndRun(R"(template <typename T, int STEP> __global__ void ramp(T* out, int n) {
    int i = blockIdx.x * BLOCK_SIZE + threadIdx.x;
    if (i < n) out[i] = i * STEP;
})");
    EXPECT_EQ(find<QLineEdit>("BLOCK_SIZE").text(), "256");
    EXPECT_THAT(find<QLineEdit>("BLOCK_SIZE").toolTip().toStdString(), testing::HasSubstr("does not define"));
    setField("T", "int");
    setField("STEP", "3");
    setField("BLOCK_SIZE", "64");
    run();
    EXPECT_EQ(document().latestRun()->launch.geometry.block.x, 64U);
    EXPECT_EQ(view().original().type.name, "int");
    expectShown("out", [](size_t at) { return 3.0 * double(at); });
}

TEST_F(Pasting, AProgramShowsABufferBetweenTwoLaunches) {
    pasteAndRun(R"(#include <cstdio>
__global__ void number(int* v) { v[threadIdx.x] = threadIdx.x; }
__global__ void triple(int* v) { v[threadIdx.x] *= 3; }
int main() {
    int* values;
    cudaMalloc(&values, 256 * sizeof(int));
    number<<<1, 256>>>(values);
    triple<<<1, 256>>>(values);
    puts("done");
})");
    EXPECT_EQ(find<QPlainTextEdit>("Output").toPlainText().trimmed(), "done");
    expectShown("values", [](size_t at) { return 3.0 * double(at); });
    auto& timeline = find<QListView>("Timeline");
    timeline.setCurrentIndex(timeline.model()->index(1, 0));
    waitUntilIdle();
    expectShown("values", [](size_t at) { return double(at); });
}

TEST_F(Pasting, AFaultLeavesTheNextRunWorking) {
    openCopy();
    paste(QString(copyKernel).replace("out[threadIdx.x]", "out[threadIdx.x + 400000000]"));
    run();
    EXPECT_TRUE(hasErrors(document().findings()));
    paste(copyKernel);
    run();
    EXPECT_THAT(findingIds(), IsEmpty());
    EXPECT_THAT(valuesOf("out"), ElementsAre(0, 1, 2, 3, 4, 5));
}
} // namespace
} // namespace wb
