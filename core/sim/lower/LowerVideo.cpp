#include "core/sim/lower/Builder.h"
#include "core/sim/ops/Modifiers.h"
#include "core/sim/ops/VideoOps.h"
#include "core/support/Text.h"

namespace wb::sim {
namespace {
std::optional<uint32_t> indexIn(std::string_view word, std::string_view words) {
    const auto list = split(words, ' ');
    const auto found = std::ranges::find(list, word);
    return found != list.end() ? std::optional(uint32_t(found - list.begin())) : std::nullopt;
}

/// An operand such as r1.b2 or r1.h10.
struct Selected {
    ptx::Operand operand;
    std::string_view selector;

    explicit Selected(const ptx::Operand& whole) : operand(whole) {
        const size_t dot = std::min(whole.name.find('.'), whole.name.size());
        operand.name = whole.name.substr(0, dot);
        operand.negated = false;
        selector = whole.name.substr(std::min(dot + 1, whole.name.size()));
    }

    uint16_t digits(uint16_t otherwise) const {
        return selector.empty() ? otherwise : parseNumber<uint16_t>(selector.substr(1), 16).value_or(otherwise);
    }
    uint16_t single() const { return uint16_t(indexIn(selector, "b0 b1 b2 b3 h0 h1").value_or(VideoMode::wholeWord)); }
    uint32_t mask(uint32_t parts) const {
        uint32_t bits = selector.empty() ? (1U << parts) - 1 : 0;
        for (const char digit : selector.substr(selector.empty() ? 0 : 1))
            bits |= 1U << (uint32_t(digit) % 4);
        return bits;
    }
};
} // namespace

bool lowerVideo(Builder& builder, Instruction& instruction) {
    std::string_view name = instruction.name();
    VideoMode mode;
    mode.parts = name.ends_with('4') ? 4 : name.ends_with('2') ? 2 : 1;
    name.remove_suffix(mode.parts > 1 ? 1 : 0);
    auto operation = indexIn(name, "vadd vsub vabsdiff vmin vmax vavrg vshl vshr vmad"); // as in VideoMode::Operation
    if (name == "vset")
        operation =
            VideoMode::Equal + indexIn(instruction.takeOneOf("eq ne lt le gt ge"), "eq ne lt le gt ge").value_or(0);
    if (!operation)
        return false;
    const auto takeSign = [&] { return instruction.takeType().kind == ptx::Type::Signed; };
    mode.operation = *operation;
    mode.signedResult = name != "vset" && takeSign();
    mode.signedA = takeSign();
    mode.signedB = takeSign();
    mode.saturates = instruction.take("sat");
    mode.wraps = instruction.takeOneOf("wrap clamp") == "wrap";
    mode.plusOne = instruction.take("po");
    mode.scale = instruction.take("shr7") ? 7 : instruction.take("shr15") ? 15 : 0;
    mode.secondary = indexIn(instruction.takeOneOf("add min max"), " add min max").value_or(0);

    const Selected result(instruction[0]);
    const Selected a(instruction[1]);
    const Selected b(instruction[2]);
    const bool hasThird = instruction.operandCount() > 3;
    mode.negatesProduct = instruction[1].negated != instruction[2].negated;
    mode.negatesAddend = hasThird && instruction[3].negated;
    mode.selectA = mode.parts == 1 ? a.single() : a.digits(0x3210);
    mode.selectB = mode.parts == 1 ? b.single() : b.digits(mode.parts == 4 ? 0x7654 : 0x32);
    mode.selectResult = mode.parts == 1 ? result.single() : result.mask(mode.parts);
    const Register third = hasThird ? builder.read(Selected(instruction[3]).operand, types::u32) : builder.literal(0);
    builder.write(result.operand,
                  builder.op("video", {builder.read(a.operand, types::u32), builder.read(b.operand, types::u32), third,
                                       builder.literal(pack(mode), 8)}),
                  types::u32);
    return true;
}
} // namespace wb::sim
