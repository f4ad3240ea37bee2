#include "core/host/LaunchReader.h"
#include "core/launch/Expression.h"
#include "core/launch/LaunchFile.h"
#include "core/paste/EatenStars.h"
#include "core/paste/Lift.h"
#include "core/support/Text.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace wb {
namespace {
struct Arithmetic {
    std::string text;
    int64_t value = 0;
};

// C's integer arithmetic on a and b, with its value.
Arithmetic randomArithmetic(int64_t a, int64_t b, int depth) {
    if (depth == 0) {
        const int64_t literal = *rc::gen::inRange(1, 40);
        return *rc::gen::elementOf(std::vector<Arithmetic>{{"a", a}, {"b", b}, {std::to_string(literal), literal}});
    }
    const auto [left, x] = randomArithmetic(a, b, *rc::gen::resize(100, rc::gen::inRange(0, depth)));
    const auto [right, y] = randomArithmetic(a, b, *rc::gen::resize(100, rc::gen::inRange(0, depth)));
    const auto written = [&, &first = left, &second = right](const char* form) {
        return fmt::format(fmt::runtime(form), first, second);
    };
    return *rc::gen::elementOf(
        std::vector<Arithmetic>{{written("({} + {})"), x + y},
                                {written("({} * {})"), x * y},
                                {written("({} / {} + 1)"), x / y + 1},
                                {written("({} % {} + 1)"), x % y + 1},
                                {written("DIV_UP({}, {})"), (x + y - 1) / y},
                                {written("std::min({}, {})"), std::min(x, y)},
                                {written("({0} < {1} ? {1} : {0})"), std::max(x, y)},
                                {written("((({} + 7) & ~7) + ({} << 1))"), ((x + 7) & ~7) + (y << 1)}});
}

std::optional<LaunchSite> siteIn(const std::string& text) {
    const auto translation = Translation::parse({"/k.cu", text}, {.architecture = "sm_80"}).value();
    const ParsedSource source(*translation);
    const Words none;
    return host::readLaunch(host::Program(source, none), "k");
}

RC_GTEST_PROP(LaunchSites, AGridMeansWhatItMeansInC, ()) {
    const Numbers numbers{{"a", *rc::gen::inRange(1, 300)}, {"b", *rc::gen::inRange(1, 300)}};
    const Arithmetic grid = randomArithmetic(int64_t(numbers.at("a")), int64_t(numbers.at("b")), 2);
    const std::optional<LaunchSite> site =
        siteIn("#define DIV_UP(n, d) (((n) + (d) - 1) / (d))\n__global__ void k(int a, int b) {}\n"
               "void run(int a, int b) { k<<<" +
               grid.text + ", 32>>>(a, b); }");
    const std::string text = site.value().grid.at(0).text();
    const Result<Exact> value = evaluate(text, [&](const std::string& name) -> Result<double> {
        return numbers.contains(name) ? Result<double>(numbers.at(name)) : badInput("unknown");
    });
    RC_ASSERT(value.value() == Exact(grid.value));
}

RC_GTEST_PROP(LaunchSites, AnyHostCodeIsReadWithoutHarm, ()) {
    const auto word = rc::gen::element<std::string>("if", "else", "for", "switch", "case", "do", "return", "int",
                                                    "dim3", "n", "f", "k", "M", "(", ")", "{", "}", "[", "]", "<", ">",
                                                    "<<<", ">>>", ";", ",", ":", "::", "=", "?", "&", "*", ".", "2",
                                                    "sizeof", "enum", "using", "template", "cudaMalloc");
    const auto soup = [&] { return joined(*rc::gen::container<std::vector<std::string>>(word), " "); };
    const std::optional<LaunchSite> site =
        siteIn(fmt::format("#define M(x) x M x ## n\n__global__ void k(int n) {{}}\nint f(int n) {{ {} }}\n"
                           "void run(int n) {{ {} k<<<n, 32>>>(n); {} }}",
                           soup(), soup(), soup()));
    RC_ASSERT(!site || site->grid.empty() || site->grid.size() == 3U);
}

RC_GTEST_PROP(Lifting, CodeKeepsItsLineAndColumn, ()) {
    const auto lines = [](std::initializer_list<std::string> choices) {
        return joined(*rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(std::vector(choices))), "");
    };
    const std::string code = "__global__ void k(int* v) {\n    v[0] = 'x';\n}\n";
    const bool isPython = *rc::gen::arbitrary<bool>();
    const std::string before =
        isPython ? "import cupy\n" + lines({"# it's \"\"\"\n", "s = 'a#b'\n", "t = \"\"\"prose\n\"\"\"\n"}) +
                       "code = r\"\"\""
                 : lines({"It's `__global__`.\n", "```sh\nnvcc k.cu\n```\n", "\n"}) + "```cuda\n";
    const std::string lifted = liftedKernels(before + code + (isPython ? "\"\"\"\n" : "```\n")).value();
    RC_ASSERT(lifted.find(code) == before.size());
    RC_ASSERT(trimmed(lifted) == trimmed(code));
    RC_ASSERT(std::ranges::count(lifted.substr(0, before.size()), '\n') == std::ranges::count(before, '\n'));
}

RC_GTEST_PROP(EatenStars, AnyOfThemComeBack, ()) {
    const std::string whole = "__global__ void k(const float *in, float *out, int width, float gain) {\n"
                              "    int row = blockIdx.y*blockDim.y + threadIdx.y, col = 2*threadIdx.x;\n"
                              "    out[row*width + col] = 0.5f*gain + in[(row + 1)*width]*gain;\n}\n";
    std::string eaten;
    for (const char character : whole)
        if (character != '*' || *rc::gen::arbitrary<bool>())
            eaten += character;
    RC_ASSERT(restoreEatenStars(eaten).text == whole);
}

TEST(LaunchFiles, ATemplatesLaunchIsFoundByItsBareName) {
    LaunchFile file = parseLaunchFile(R"({"version": 1, "kernel": "other",
        "launches": {"other": {"grid": "2"}, "reduce<float, 64>": {"block": "64"}}})")
                          .value();
    file.select("reduce", false);
    EXPECT_EQ(file.selected.kernel, "reduce<float, 64>");
    EXPECT_EQ(file.selected.block, "64");
}
} // namespace
} // namespace wb
