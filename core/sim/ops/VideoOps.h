#pragma once
#include <cstdint>

namespace wb::sim {
/// The last input of the operation "video": vadd, vabsdiff4, vset2 and their kin.
struct VideoMode {
    enum Operation : uint8_t {
        Add,
        Subtract,
        AbsoluteDifference,
        Min,
        Max,
        Average,
        ShiftLeft,
        ShiftRight,
        MultiplyAdd,
        Equal,
        NotEqual,
        Less,
        LessOrEqual,
        Greater,
        GreaterOrEqual
    };
    enum Secondary : uint8_t { Merge, Accumulate, Smaller, Larger };

    /// With one part: 0 to 3 pick a byte, 4 and 5 a half, 6 the word. With more: a nibble for each part of a and b.
    uint16_t selectA = 0;
    uint16_t selectB = 0;
    uint32_t selectResult : 4 = 0; ///< As above with one part; else a bit for each part that is written.
    uint32_t parts : 3 = 1;
    uint32_t operation : 4 = Add;
    uint32_t secondary : 2 = Merge;
    uint32_t signedResult : 1 = 0;
    uint32_t signedA : 1 = 0;
    uint32_t signedB : 1 = 0;
    uint32_t saturates : 1 = 0;
    uint32_t wraps : 1 = 0;   ///< Of a shift count.
    uint32_t plusOne : 1 = 0; ///< These four are for vmad.
    uint32_t negatesProduct : 1 = 0;
    uint32_t negatesAddend : 1 = 0;
    uint32_t scale : 4 = 0;
    uint32_t unused : 7 = 0;

    static constexpr uint16_t wholeWord = 6;
};
} // namespace wb::sim
