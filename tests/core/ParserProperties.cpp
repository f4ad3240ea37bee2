#include "core/buffer/Csv.h"
#include "core/buffer/Npy.h"
#include "core/engine/Engine.h"
#include "core/launch/Expression.h"
#include "core/launch/LaunchFile.h"
#include "core/paste/Repair.h"
#include "core/ptx/Parser.h"
#include "tests/core/Scratch.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace wb {
namespace {
Buffer randomBuffer() {
    const auto scalar = *rc::gen::element(Scalar::I8, Scalar::U16, Scalar::I64, Scalar::F16, Scalar::F32, Scalar::F64);
    const Shape shape{*rc::gen::inRange<uint64_t>(2, 6), *rc::gen::inRange<uint64_t>(2, 6)};
    Buffer buffer = Buffer::create("values", ElementType::of(scalar), shape).value();
    for (uint64_t element = 0; element < buffer.count(); ++element) {
        const Exact value = *rc::gen::inRange(0, 100) / (isFloat(scalar) ? -8.0L : 1);
        RC_ASSERT(storeScalar(scalar, buffer.address(element, 0), value).has_value());
    }
    return buffer;
}

std::string damaged(std::string bytes) {
    for (int change = *rc::gen::inRange(1, 4); change > 0; --change)
        bytes.replace(*rc::gen::resize(100, rc::gen::inRange<size_t>(0, bytes.size())), *rc::gen::inRange(0, 4),
                      *rc::gen::resize(3, rc::gen::arbitrary<std::string>()));
    return bytes;
}

RC_GTEST_PROP(Npy, ReadsWhatItWrote, ()) {
    const Scratch scratch;
    const Buffer written = randomBuffer();
    RC_ASSERT(writeNpy(scratch / "a.npy", written).has_value());
    const Buffer read = readNpy(scratch / "a.npy").value();
    RC_ASSERT(read.shape == written.shape);
    RC_ASSERT(std::memcmp(read.bytes.data(), written.bytes.data(), written.bytes.size()) == 0);
}

RC_GTEST_PROP(Npy, DamageGivesAWholeBufferOrAReason, ()) {
    const Scratch scratch;
    const Buffer written = randomBuffer();
    RC_ASSERT(writeNpy(scratch / "a.npy", written).has_value());
    const auto read = readNpy(scratch.write("a.npy", damaged(readFile(scratch / "a.npy", 1 << 20).value())));
    RC_ASSERT((read ? read->count() == countOf(read->shape) : !read.error().message.empty()));
}

RC_GTEST_PROP(Csv, SurvivesTheWaysThatPeopleSaveIt, ()) {
    const Buffer buffer = randomBuffer();
    const std::string lineEnd = *rc::gen::element<std::string>("\n", "\r\n", "\n\n");
    std::string text = *rc::gen::element<std::string>("", "\xef\xbb\xbf", "Results\n", "# measured\n");
    for (const char character : formatCsv(buffer, *rc::gen::element(';', '\t')))
        text += character == '\n' ? lineEnd : std::string(1, character);
    const NumberTable table = parseNumberTable(text).value();
    RC_ASSERT(table.shape == buffer.shape);
    for (uint64_t element = 0; element < buffer.count(); ++element)
        RC_ASSERT(std::abs(table.values[element] - buffer.value(element)) < 0.01);
}

RC_GTEST_PROP(LaunchFile, KeepsAnyText, ()) {
    const auto text = rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::inRange('!', '~')));
    const LaunchFile file{{.kernel = *text, .grid = *text, .arguments = {{"n", *text}}}};
    RC_ASSERT(parseLaunchFile(formatLaunchFile(file)).value() == file);
}

RC_GTEST_PROP(Expression, AgreesWithArithmetic, (int16_t left, int16_t right, uint8_t divisor)) {
    const auto lookup = [&](const std::string& name) -> Result<double> {
        return name == "block.x" ? divisor + 1 : left;
    };
    RC_ASSERT(double(evaluate(fmt::format("ceil((n + ({})) / block.x)", right), lookup).value()) ==
              std::ceil(double(left + right) / (divisor + 1)));
}

RC_GTEST_PROP(Expression, ShiftsBindAsInC, (uint8_t value, uint8_t other)) {
    const int64_t n = value;
    const int by = *rc::gen::inRange(0, 12);
    const auto valueOf = [&](std::string_view text) {
        return evaluate(text,
                        [&](const std::string& name) -> Result<double> {
                            return name == "n" ? value : name == "by" ? by : other;
                        })
            .value();
    };
    RC_ASSERT(valueOf("n << by + 1") == n << (by + 1));
    RC_ASSERT(valueOf("n << by >> 2") == (n << by) >> 2);
    RC_ASSERT(valueOf("other < 1<<by") == (other < 1 << by));
    RC_ASSERT(valueOf("1 + ceil((n<<by)/3)") == 1 + ((n << by) + 2) / 3);
    RC_ASSERT(valueOf("n>>1 >= other ? max(1<<by, n) >> (1<<1) : -n>>3") ==
              (n >> 1 >= other ? std::max<int64_t>(1 << by, n) >> 2 : -n >> 3));
}

RC_GTEST_PROP(Repair, LeavesStringsAndCommentsAlone, ()) {
    std::string prose;
    for (int piece = *rc::gen::inRange(0, 12); piece > 0; --piece)
        prose += *rc::gen::element<std::string>("“", "”", "–", "\u00a0", "&lt;", " global ", "1 ", "`", "include");
    const std::string code = fmt::format("// {0}\n__global__ void k() {{\n    printf(\"{0}\"); /* {0} */\n}}\n", prose);
    RC_ASSERT(repairPaste(code).text == code);
}

RC_GTEST_PROP(Repair, KeepsTheLinesOfAnyText, (const std::string& text)) {
    RC_ASSERT(std::ranges::count(repairPaste(text).text, '\n') == std::ranges::count(text, '\n'));
}

RC_GTEST_PROP(Ptx, DamageGivesAModuleOrAReason, ()) {
    static const std::string intact =
        Engine()
            .handle({.goal = Request::Goal::Plan,
                     .source = {"/k.cu", "__constant__ int c[2] = {1, 2};"
                                         "__global__ void k(int* a) { while (*a < 9) *a += c[*a & 1]; }"},
                     .device = "sim"})
            ->compilation.image.ptx;
    RC_ASSERT(!ptx::parse(intact)->functions.empty());
    const std::string text = damaged(intact);
    const auto module = ptx::parse(text);
    RC_ASSERT((module ? module->functions.size() <= 1U : !module.error().message.empty()));
}
} // namespace
} // namespace wb
