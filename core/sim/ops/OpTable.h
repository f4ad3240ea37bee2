#pragma once
#include "core/sim/exec/Program.h"

#include <unordered_map>

namespace wb::sim {
enum class LaneType : uint8_t { Word, Wide, Float, Double };

/// An operation that each lane does on its own.
struct Lanewise {
    Handler run = nullptr;
    LaneType result = LaneType::Word;
    std::vector<LaneType> inputs;
};

/// By a name like PTX's own: "add.s32". Integers narrower than 32 bits, and predicates, fill a 32-bit lane.
using OpTable = std::unordered_map<std::string, Lanewise>;

/// Every lanewise operation, in the best form for this processor.
const OpTable& opTable();

/// These are compiled for each instruction set, and pick the best when called.
void addIntegerOps(OpTable& table);
void addFloatOps(OpTable& table);
/// These are too rare to be worth it.
void addBitOps(OpTable& table);
void addSmallFloatOps(OpTable& table);
void addVideoOps(OpTable& table);
} // namespace wb::sim
