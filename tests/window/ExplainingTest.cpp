// The panels that look deeper into a run. They give the same on a GPU and on the simulator.
#include "tests/window/WindowTest.h"

#include <QComboBox>
#include <QTest>

namespace wb {
namespace {
using testing::HasSubstr;

class Explaining : public WindowTest {
protected:
    void runKernel(const char* text, const std::vector<std::pair<QString, QString>>& fields) {
        open({scratch.write("k.cu", text)});
        for (const auto& [name, value] : fields)
            setField(name, value);
        run();
    }

    void runTranspose() {
        runKernel(R"(__global__ void transpose(const float* in, float* out) {
    __shared__ float tile[32][32];
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * 32, top = blockIdx.y * 32;
    tile[y][x] = in[(top + y) * 128 + left + x];
    __syncthreads();
    out[(left + y) * 128 + top + x] = tile[x][y];
})",
                  {{"Grid", "4, 4"}, {"Block", "32, 32"}, {"in", "iota[128, 128]"}, {"out", "empty[128, 128]"}});
    }

    std::vector<std::string> linesOf(const QString& list) {
        const auto& model = *static_cast<QStringListModel*>(find<QListView>(list).model());
        waitFor([&] { return model.rowCount() > 0; });
        std::vector<std::string> lines;
        for (const QString& line : model.stringList())
            lines.push_back(line.toStdString());
        return lines;
    }

    void choose(const QString& list, const char* text) {
        auto& view = find<QListView>(list);
        view.setCurrentIndex(
            view.model()->match(view.model()->index(0, 0), Qt::DisplayRole, text, 1, Qt::MatchContains).at(0));
    }

    std::string textOf(const QString& label) { return find<QLabel>(label).text().toStdString(); }
    bool isOnGpu() const { return document().latestRun()->device.device.isGpu(); }
};

TEST_F(Explaining, AnElementLeadsToItsWriterAndWhatThatRead) {
    runTranspose();
    view().select(33 * 128 + 2);
    EXPECT_THAT(linesOf("Writes"), ElementsAre("289, line 7, thread (2,1,0) of block (1,0,0)"));
    EXPECT_THAT(linesOf("Path"),
                testing::IsSupersetOf({"5:  ▸ read in[1, 34] = 162", "5:  ▸ wrote tile[1, 2] = 162",
                                       "7:  ▸ read tile[2, 1] = 289", "7:  ▸ wrote out[33, 2] = 289"}));
    photograph("history");
    choose("Path", "read in");
    EXPECT_THAT(view().marks(), ElementsAre(162));
    choose("Path", "barrier");
    EXPECT_EQ(view().original().name, "tile");
    EXPECT_EQ(view().shape(), (Shape{32, 32}));
    EXPECT_EQ(view().original().value(2 * 32 + 1), 289);
    photograph("barrier");

    find<QLineEdit>("Followed block").setText("3, 3");
    QTest::keyClick(&find<QLineEdit>("Followed block"), Qt::Key_Return);
    EXPECT_THAT(linesOf("Path"), Contains("5:  ▸ read in[97, 98] = 12514"));
}

TEST_F(Explaining, AProgramsElementLeadsToTheLaunchThatWroteIt) {
    runKernel(R"(__managed__ int factor = 1;
__global__ void fill(int* out) { out[threadIdx.x] = threadIdx.x * factor; }
__global__ void gather(int* in, int* out) { out[threadIdx.x] = in[threadIdx.x * 8]; }
int main() {
    int *all, *some; factor = 3;
    cudaMalloc(&all, 1200);
    cudaMalloc(&some, 128);
    fill<<<1, 256>>>(all + 10);
    gather<<<1, 32>>>(all + 10, some);
    cudaMemset(all, 0, 4);
})",
              {});
    const auto examine = [&](const char* buffer, uint64_t element) {
        auto& strip = *window->findChild<ThumbnailStrip*>();
        strip.setCurrentItem(strip.findItems(buffer, Qt::MatchExactly).at(0));
        view().select(element);
    };
    press(Qt::Key_5);
    examine("some", 2);
    EXPECT_THAT(linesOf("Writes"), ElementsAre("48, line 3, thread (2,0,0) of block (0,0,0)"));
    EXPECT_EQ(textOf("History title"), "some[2] had 1 write in gather on line 9.");
    EXPECT_THAT(linesOf("Path"), Contains("3:  ▸ read all[26] = 48"));
    photograph("program-history");
    examine("all", 26);
    EXPECT_THAT(textOf("History title"), HasSubstr("No kernel was given all since line 10"));

    choose("Timeline", "gather");
    EXPECT_THAT(linesOf("Writes"), ElementsAre("48, line 2, thread (16,0,0) of block (0,0,0)"));
    find<QComboBox>("Colour by").setCurrentText("By warp");
    waitFor([&] { return view().hasOverlay(); });
    EXPECT_EQ(view().series().at(10 + 70), 2);

    press(Qt::Key_6);
    waitFor([&] { return textOf("Costs account").find("gather on line 9") != std::string::npos; });
    EXPECT_THAT(find<QTreeWidget>("Costs").findItems("3", Qt::MatchExactly).at(0)->child(0)->text(0).toStdString(),
                HasSubstr("all moves 8× the sectors needed"));
    photograph("program-costs");
}

TEST_F(Explaining, AProgramsSharedArraysKeepTheirShape) {
    runKernel(R"(__global__ void k(float* out) {
    __shared__ float tile[32][32];
    tile[threadIdx.x][1] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile[31 - threadIdx.x][1];
}
int main() { float* out; cudaMallocManaged(&out, 128); k<<<1, 32>>>(out); cudaDeviceSynchronize(); cudaFree(out); })",
              {});
    view().select(4);
    EXPECT_THAT(linesOf("Path"), Contains("5:  ▸ read tile[27, 1] = 27"));
}

TEST_F(Explaining, AProgramsLaunchIsReplayedWithWhatItsPointersLeadTo) {
    for (const char* kernel :
         {"struct Row { int* values; };\n__global__ void k(Row* row, int* out) { *out = *row->values; }",
          "typedef int* Row;\n__global__ void k(Row* row, int* out) { *out = **row; }"}) {
        const std::string program = std::string(kernel) + R"(
int main() {
    int *values, *out;
    Row* row;
    cudaMalloc(&values, 4);
    cudaMalloc(&row, 8);
    cudaMalloc(&out, 4);
    cudaMemset(values, 1, 4);
    cudaMemcpy(row, &values, 8, cudaMemcpyHostToDevice);
    k<<<1, 1>>>(row, out);
})";
        runKernel(program.c_str(), {});
        press(Qt::Key_6);
        waitFor([&] { return textOf("Costs account").find("line 11") != std::string::npos; });
        EXPECT_THAT(textOf("Costs account"), HasSubstr("Totals over the launch"));
    }
}

TEST_F(Explaining, AtomicsAreListedInOrderAndCounted) {
    runKernel("__global__ void k(int* bins) { atomicAdd(bins + threadIdx.x / 3, 5); }",
              {{"Grid", "1"}, {"Block", "7"}, {"bins", "zeros[4]"}});
    view().select(1);
    EXPECT_THAT(linesOf("Writes"), ElementsAre(testing::StartsWith("5, line 1, thread (3,"), testing::StartsWith("10,"),
                                               testing::StartsWith("15,")));
    find<QComboBox>("Colour by").setCurrentText("By writes");
    waitFor([&] { return view().hasOverlay(); });
    EXPECT_THAT((std::array{view().series().at(0), view().series().at(2), view().series().at(3)}),
                ElementsAre(3, 1, 0));
}

TEST_F(Explaining, OverlaysNameBlockAndWarp) {
    runTranspose();
    for (const auto& [overlay, number] : {std::pair("By warp", 6), {"By block", 2 + 4 * 1}}) {
        find<QComboBox>("Colour by").setCurrentText(overlay);
        waitFor([&] { return view().hasOverlay(); });
        EXPECT_EQ(view().series().at(70 * 128 + 40), number);
    }
    photograph("overlay");
}

TEST_F(Explaining, CostsAndAssemblyPointToTheLine) {
    runTranspose();
    press(Qt::Key_6);
    auto& costs = find<QTreeWidget>("Costs");
    waitFor([&] { return costs.topLevelItemCount() > 0; });
    QTreeWidgetItem* line = costs.findItems("7", Qt::MatchExactly).at(0);
    EXPECT_EQ(line->child(0)->text(0), "32-way bank conflict on tile: pad the row");
    EXPECT_GT(editor().marginWidth(3), 0);
    costs.setCurrentItem(line);
    photograph("costs");

    press(Qt::Key_7);
    auto& assembly = find<QsciScintilla>("Assembly");
    const auto markedText = [&] {
        std::string text;
        for (int at = 0; at < assembly.lines(); ++at)
            text += assembly.markersAtLine(at) != 0 ? assembly.text(at).toStdString() : "";
        return text;
    };
    waitFor([&] { return assembly.length() > 0; });
    EXPECT_THAT(markedText(), testing::AllOf(HasSubstr("st.global"), testing::Not(HasSubstr("ld.global"))));
    assembly.setFocus();
    assembly.findFirst("ld.global", false, true, false, true);
    waitFor([&] { return editor().locationOf(editor().position()).line == 5; });
    photograph("ptx");

    find<QComboBox>("Assembly language").setCurrentText("SASS");
    waitFor([&] { return !assembly.text().contains("ld.global"); });
    EXPECT_THAT(markedText() + textOf("Assembly hint"), testing::AnyOf(HasSubstr("LDG"), HasSubstr("needs nvdisasm")));
    photograph("sass");
}

TEST_F(Explaining, ASweptBlockSizeIsApplied) {
    runKernel("__global__ void k(float* x, int n) {\n    int i = blockIdx.x * blockDim.x + threadIdx.x;\n    if (i < "
              "n) x[i] += 1;\n}",
              {{"n", "1000000"}});
    press(Qt::Key_8);
    find<QPushButton>("Start the sweep").click();
    waitUntilIdle();
    auto& points = find<QTreeWidget>("Sweep");
    ASSERT_EQ(points.topLevelItemCount(), 6);
    photograph("sweep");
    points.setCurrentItem(points.topLevelItem(1));
    find<QPushButton>("Apply the sweep").click();
    waitUntilIdle();
    EXPECT_EQ(document().latestRun()->launch.geometry.block.x, 64);
    EXPECT_THAT(findingIds(), IsEmpty());
    EXPECT_THAT(textOf("Speed"), HasSubstr(isOnGpu() ? "Since the edit before" : "Only a GPU"));
    photograph("timing");
}

TEST_F(Explaining, KeptInputsAreFreshInEachRun) {
    runKernel("__global__ void k(const char* in, float* sum) { sum[0] += in[20]; const_cast<char*>(in)[20] += 1; }",
              {{"Grid", "1"}, {"Block", "1"}, {"in", "iota[21]"}, {"sum", "ones[1]"}});
    run();
    EXPECT_THAT(valuesOf("sum"), ElementsAre(21));
    EXPECT_EQ(valuesOf("in").back(), 21);
}

TEST_F(Explaining, AFaultGetsItsLineThreadAndIndexAndTheNextRunWorks) {
    runKernel("__global__ void spread(float* x, size_t step) {\n    int i = blockIdx.x * 64 + threadIdx.x;\n    x[i == "
              "70 ? i * step : i] = i;\n}",
              {{"Grid", "2"}, {"Block", "64"}, {"x", "empty[128]"}, {"step", "1000000"}});
    ASSERT_THAT(findingIds(), ElementsAre("out-of-bounds"));
    const Finding fault = document().findings()[0];
    EXPECT_EQ(fault.location.line, 3);
    EXPECT_THAT(fault.message, testing::AllOf(HasSubstr("(6,0,0) of block (1,0,0)"), HasSubstr("x[70000000]")));
    EXPECT_EQ(std::ranges::any_of(fault.related, [](const auto& note) { return note.note.starts_with("The GPU"); }),
              isOnGpu());
    EXPECT_THAT(textOf("Status"), HasSubstr(isOnGpu() ? "cut short on the GPU" : "of simulator time"));
    photograph("fault");

    setField("step", "1");
    run();
    EXPECT_THAT(findingIds(), IsEmpty());
    EXPECT_EQ(valuesOf("x").at(70), 70);
}

TEST_F(Explaining, AGpuRunIsCheckedAndComparedWithTheSimulator) {
    runKernel("__global__ void blur(float* x) {\n    int i = blockIdx.x * 256 + threadIdx.x;\n    x[i] = (x[i] + x[(i "
              "+ 256) % 65536]) / 2;\n}",
              {{"Grid", "256"}, {"Block", "256"}, {"x", "rings[256, 256]"}});
    if (!isOnGpu())
        GTEST_SKIP() << "This machine has no GPU.";
    EXPECT_THAT(findingIds(), ElementsAre("race"));
    EXPECT_THAT(textOf("Status"), HasSubstr("Checked on the simulator"));
    press(Qt::Key_D, Qt::ControlModifier | Qt::ShiftModifier);
    waitFor([&] { return view().series().minus.has_value(); });
    photograph("gpu-against-simulator");
}
} // namespace
} // namespace wb
