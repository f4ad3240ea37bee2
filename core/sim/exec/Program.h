#pragma once
#include "core/device/Inquiry.h"
#include "core/sim/exec/Lanes.h"
#include "core/sim/memory/Allocation.h"

#include <deque>
#include <map>

namespace wb::sim {
struct Op;
struct Warp;

/// Runs an operation for the warp's active lanes. Returns the next one, or null when these lanes stop for now.
using Handler = const Op* (*)(const Op&, Warp&);

enum class AccessKind : uint8_t {
    Read,
    ReadForUpdate, ///< Followed at once by an Update of the same address, which stands for both in race checks.
    VolatileRead,
    StrongRead, ///< An atomic load, a volatile poll, or the read that starts a compare-and-swap loop.
    Write,
    Update,
    VolatileWrite,
    Atomic,
};

inline bool writes(AccessKind kind) {
    return kind >= AccessKind::Write;
}

inline bool acquires(AccessKind kind) {
    return kind == AccessKind::VolatileRead || kind == AccessKind::StrongRead || kind == AccessKind::Atomic;
}

/// Atomic or volatile: what threads signal with.
inline bool isStrong(AccessKind kind) {
    return acquires(kind) || kind == AccessKind::VolatileWrite;
}

/// What lies between the taking of a lock and an access under it.
enum class LockFence : uint8_t { Enough, OfBlock, Missing };

/// What the passes over the code need to know about a step.
enum class Role : uint8_t {
    Arithmetic, ///< Depends only on its inputs, and changes only its outputs.
    Scaling,    ///< Arithmetic whose result is no pointer, whatever went in.
    Opaque,     ///< Arithmetic whose result may be any pointer.
    Select,
    Copy,
    Alias, ///< A copy whose source does not change while the copy is in use.
    Memory,
    Effect,
    Collective, ///< Lanes may wait here for others.
    Barrier,
    Call,
    Control,
};

/// A virtual register while lowering; a byte offset in the warp's registers once the program is built.
using Register = uint32_t;

/// One operation in full. Op holds the part of it that is needed all the time.
struct Step {
    enum class Contractible : uint8_t { No, Multiply, Add, Subtract, Negate };
    /// Of an atomic. A fold is any other operation whose order does not matter.
    enum class Update : uint8_t { Other, CompareAndSwap, IntegerSum, IntegerFold, FloatFold };

    Handler run = nullptr;
    Role role = Role::Arithmetic;
    std::vector<Register> outputs;
    std::vector<Register> inputs; ///< For Memory, the address comes first.
    int position = -1;            ///< In ptx::Module::positions.
    bool hasOwnLine = true;
    bool isInLibrary = false;   ///< It was written in none of the user's files.
    std::string_view operation; ///< Its name in the table of lanewise operations, if it is one.
    int ptxLine = 0;            ///< Of the instruction that it is part of, or 0.
    uint64_t immediate = 0;     ///< For Memory, the offset. Else the handler's own modifiers.
    Handler inner = nullptr;
    Contractible contractible = Contractible::No;

    ptx::Space space = ptx::Space::Generic;
    AccessKind access = AccessKind::Read;
    uint8_t accessBytes = 0;            ///< Of one lane, all components together.
    std::optional<uint8_t> joinedBytes; ///< Of the wider load that a GPU makes instead, or 0 if another's covers this.
    Scalar scalar = Scalar::U8;         ///< Of one component, for showing it.
    bool onlyCopies = false;            ///< What it reads is stored again or dropped, so it need not have been written.
    bool isFence = false;
    bool releases = true; ///< These two are of a fence.
    bool acquires = false;
    bool goesThroughTexture = false; ///< Its first input is a handle, not an address.
    bool withinBlock = false;        ///< A strong access that is atomic only towards its own block.
    bool isRelaxed = false;   ///< A strong access that asks for no order, so it acquires only through a later fence.
    bool givesCallee = false; ///< A load of the address of a function that is then called.
    bool looks = false;       ///< A strong access whose result is used, so it can receive a signal.
    bool isTicket = false;    ///< An atomic whose result is tested for equality, to learn who came first or last.
    bool mayTakeLock = false; ///< A compare-and-swap that asks for no order of its own.
    bool isBlindExchange = false; ///< An atomic that is no more than a store, in a kernel that waits for nothing.
    LockFence lockFence = LockFence::Enough;
    uint64_t (*combine)(uint64_t old, uint64_t operand, uint64_t swap) = nullptr;
    Update update = Update::Other;
    bool mergesInWarp = false; ///< On a GPU, one lane makes this atomic for all.
    bool onlyCounts = false;   ///< It adds 1 to a word, and drops the result.

    std::vector<int> list; ///< A call's argument variables, or a jump table's operations.
    int resultVariable = -1;
    int callee = -1;
    int leftLoop = -1; ///< The first operation of the loop with a barrier that a branch leaves.
    std::string text;  ///< What an unsupported instruction is called.
};

struct alignas(64) Op {
    Handler run = nullptr;
    std::array<uint32_t, 6> slots{}; ///< The step's outputs, then its inputs, as far as they fit.
    LaneMask spareLanes = 0;         ///< All, if the output is a temporary that inactive lanes will never read.
    int32_t jump = 0;                ///< From this operation to a branch's target.
    uint64_t immediate = 0;
    const Step* step = nullptr;
    uint32_t site = 0;
    AccessKind access = AccessKind::Read;
    uint8_t accessBytes = 0;
};

/// A register that no instruction writes.
struct FixedValue {
    enum Kind : uint8_t { Literal, Address, Parameter, ParameterAddress, Special };
    enum SpecialRegister : uint8_t {
        ThreadIndex,
        BlockSize,
        BlockIndex,
        GridSize,
        LaneId,
        WarpId,
        SmId,
        SmCount,
        LaneMaskEq,
        LaneMaskLt,
        LaneMaskLe,
        LaneMaskGt,
        LaneMaskGe,
        DynamicSharedBytes,
        TotalSharedBytes,
        GridWorkspaceHigh,
        GridWorkspaceLow,
    };
    Kind kind = Literal;
    uint8_t laneBytes = 4;
    uint64_t bits = 0;  ///< The literal, the offset in the parameter, or the axis of the special register.
    uint32_t index = 0; ///< The parameter, or the SpecialRegister.
    uint8_t parameterBytes = 0;
    bool isSigned = false;

    auto operator<=>(const FixedValue&) const = default;
};

struct Slot {
    uint32_t offset = 0;
    uint32_t laneBytes = 4;
};

struct DeviceFunction {
    int entry = -1;
    std::vector<int> parameters; ///< These three are indices in Program::locals.
    int result = -1;
    std::vector<int> arrays;
    bool isRecursive = false;
    uint32_t frameSlot = 0;       ///< Recursive only: holds the part of a local address that tells activations apart.
    std::vector<Slot> savedSlots; ///< Recursive only.
};

/// Identifies an access in the race shadow and in findings.
struct Site {
    int position = -1;
    AccessKind access = AccessKind::Read;
    bool withinBlock = false;
    LockFence lockFence = LockFence::Enough;
    bool isBlindExchange = false;

    auto operator<=>(const Site&) const = default;
};

/// How the code may use some memory.
struct Usage {
    uint32_t narrowestBytes = 16;
    bool isWritten = false;
    bool hasPlainAccess = false;
    bool hasBlockAtomic = false;
    bool isWrittenByUser = false;

    void add(const Usage& other) {
        narrowestBytes = std::min(narrowestBytes, other.narrowestBytes);
        isWritten |= other.isWritten;
        hasPlainAccess |= other.hasPlainAccess;
        hasBlockAtomic |= other.hasBlockAtomic;
        isWrittenByUser |= other.isWrittenByUser;
    }
};

/// Whether it is arithmetic of the kind that builds up a sum, a product or a maximum.
bool accumulates(const Step& step);

/// A kernel and all that it calls, decoded for execution.
struct Program {
    std::vector<Op> ops;
    std::deque<Step> steps;
    std::vector<DeviceFunction> functions; ///< As in ptx::Module::functions; only those in use have an entry.
    int kernel = 0;
    std::vector<uint64_t> parameterBytes;
    uint32_t registerBytes = 0;                               ///< Of one warp.
    std::vector<std::pair<FixedValue, uint32_t>> fixedValues; ///< With their slots.
    std::vector<MemoryLabel> sharedArrays{1};                 ///< The first is the dynamic shared memory.
    std::vector<MemoryLabel> locals;
    std::vector<Site> sites;
    std::map<FixedValue, Usage> usageThrough;  ///< Of the memory that each fixed value points to.
    std::map<ptx::Space, Usage> untracedUsage; ///< By accesses whose address has an unknown origin.
    std::optional<Usage> textureUsage;
    std::vector<uint32_t> unsetSlots; ///< Of the kernel's variables that it may compute with before it sets them.
    bool hasPartialBarriers = false;
    bool polls = false;
    bool synchronizes = false;
    bool blocksCommunicate = false; ///< Even without a race, what a block sees may depend on other blocks.
};
} // namespace wb::sim
