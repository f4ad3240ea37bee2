#include "tests/window/WindowTest.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDropEvent>
#include <QLabel>
#include <QListView>
#include <QMimeData>
#include <QPushButton>

namespace wb {
namespace {
class Inspecting : public WindowTest {
protected:
    std::vector<double> copied(const QString& contents) {
        setField("in", contents);
        run();
        EXPECT_THAT(findingIds(), IsEmpty()) << contents.toStdString();
        return valuesOf("out");
    }

    void exportTo(const char* name) {
        window->inspector().exportTo((scratch / name).c_str());
        waitFor([&] { return std::filesystem::exists(scratch / name); });
    }
};

TEST_F(Inspecting, EachKindOfContents) {
    openCopy();
    EXPECT_THAT(copied("zeros[6]"), testing::Each(0));
    EXPECT_THAT(copied("ones[6]"), testing::Each(1));
    EXPECT_THAT(copied("formula(10*y+x)[2,3]"), ElementsAre(0, 1, 2, 10, 11, 12));
    EXPECT_THAT(copied("{6, 5, 4, 3, 2, 1}"), ElementsAre(6, 5, 4, 3, 2, 1));
    const std::vector<double> random = copied("random(5, 6)[6]");
    EXPECT_THAT(random, testing::Each(testing::DoubleNear(5.5, 0.5)));
    EXPECT_EQ(copied("random(5,6)[6]"), random);
    const std::vector<double> picture = copied("gradient[2,3]");
    EXPECT_LT(picture[0], picture[2]);
    setField("in", "empty[6]");
    run();
    EXPECT_THAT(findingIds(), Contains("uninitialized-read"));
}

TEST_F(Inspecting, ExportedFilesComeBackAsInput) {
    openCopy();
    run();
    for (const char* name : {"a.npy", "a.csv", "a.raw", "a.png"})
        exportTo(name);
    for (const char* contents : {"@a.npy", "@a.csv", "@a.raw"})
        EXPECT_THAT(copied(contents), ElementsAre(0, 1, 2, 3, 4, 5));
    EXPECT_TRUE(std::ranges::is_sorted(copied("gray(@a.png)")));
}

TEST_F(Inspecting, AFileIsDroppedOnItsField) {
    openCopy();
    QMimeData dragged;
    dragged.setUrls({QUrl::fromLocalFile(scratch.write("a b.csv", "x;y\n1,5;2\n3;4\n5;6\n").c_str())});
    QDragEnterEvent enter({5, 5}, Qt::CopyAction, &dragged, Qt::LeftButton, {});
    QDropEvent drop({5, 5}, Qt::CopyAction, &dragged, Qt::LeftButton, {});
    QApplication::sendEvent(&find<QLineEdit>("in"), &enter);
    QApplication::sendEvent(&find<QLineEdit>("in"), &drop);
    run();
    EXPECT_THAT(valuesOf("out"), ElementsAre(1.5, 2, 3, 4, 5, 6));
}

TEST_F(Inspecting, TheViewsShareASelectionThatSurvivesARun) {
    openCopy();
    run();
    view().select(0);
    for (const auto& [key, name, arrow, expected] : {std::tuple(Qt::Key_1, "Image", Qt::Key_Down, 3U),
                                                     {Qt::Key_2, "Plot", Qt::Key_Right, 4U},
                                                     {Qt::Key_3, "Table", Qt::Key_Left, 3U}}) {
        press(key);
        ASSERT_TRUE(find<QWidget>(name).isVisible()) << name;
        QTest::keyClick(&find<QWidget>(name), arrow);
        EXPECT_EQ(view().selection(), expected) << name;
    }
    run();
    EXPECT_EQ(view().selection(), 3U);
    QTest::keyClick(&find<QWidget>("Table"), Qt::Key_C, Qt::ControlModifier);
    EXPECT_EQ(QApplication::clipboard()->text().trimmed(), "3");
    press(Qt::Key_4);
    EXPECT_TRUE(find<QWidget>("Histogram").isVisible());
}

TEST_F(Inspecting, OddValuesAreCounted) {
    openCopy();
    copied("{1, nan, nan, inf, 2, 3}");
    EXPECT_THAT(find<QLabel>("Statistics").text().toStdString(), testing::ContainsRegex("2.{1,8}NaN"));
}

TEST_F(Inspecting, ComparingWithTheLastRunCountsDifferences) {
    openCopy();
    run();
    copied("{0, 1, 9, 3, 4, 6}");
    find<QComboBox>("Compare with").setCurrentIndex(2);
    emit find<QComboBox>("Compare with").activated(2);
    waitFor([&] { return view().beside().has_value(); });
    EXPECT_THAT(find<QLabel>("Verdict").text().toStdString(), testing::HasSubstr("2 of 6"));
}

TEST_F(Inspecting, ALaunchOfAProgramOpensAloneWithItsInputs) {
    open();
    paste(R"(__global__ void add(int* v, int rows, int cols) {
    int x = threadIdx.x, y = threadIdx.y;
    if (x < cols && y < rows) v[y * cols + x] += x;
}
int main() {
    int* v;
    cudaMalloc(&v, 6 * sizeof(int));
    cudaMemset(v, 0, 6 * sizeof(int));
    for (int i = 0; i < 3; ++i) add<<<1, dim3(3, 4)>>>(v, 2, 3);
})");
    run();
    EXPECT_EQ(view().shape(), Shape({2, 3}));
    auto& timeline = find<QListView>("Timeline");
    timeline.setCurrentIndex(timeline.model()->index(3, 0));
    const Document* program = &document();
    find<QPushButton>("Open this launch alone").click();
    waitFor([&] { return &document() != program; });
    run();
    EXPECT_THAT(valuesOf("v"), ElementsAre(0, 2, 4, 0, 2, 4));
}

TEST_F(Inspecting, ALimitIsCheckedWhileTyping) {
    openCopy();
    setField("Block", "64, 64");
    EXPECT_THAT(findingIds(), Contains("invalid-launch"));
}
} // namespace
} // namespace wb
