#include "core/sim/lower/Builder.h"
#include "core/sim/ops/AsyncCopies.h"
#include "core/sim/ops/Atomics.h"
#include "core/sim/ops/Control.h"
#include "core/sim/ops/Transfer.h"
#include "core/support/Text.h"

namespace wb::sim {
namespace {
/// The modifiers that say how an access is ordered. Cache hints change nothing here, and are dropped with them.
struct Semantics {
    std::string_view order;
    bool withinBlock = false;

    explicit Semantics(Instruction& instruction)
        : order(instruction.takeOneOf("weak volatile relaxed acquire release acq_rel sc")),
          withinBlock(instruction.takeOneOf("cta cluster gpu sys") == "cta") {
        while (!instruction.takeOneOf("ca cg cs lu cv wb wt nc mmio noftz").empty() ||
               !instruction.takeStarting("L1::").empty() || !instruction.takeStarting("L2::").empty()) {
        }
    }
    bool isStrong() const { return !order.empty() && order != "weak"; }
    bool releases() const { return order == "release" || order == "acq_rel"; }
    void describe(Step& access) const {
        access.withinBlock = withinBlock;
        access.isRelaxed = order == "relaxed" || order == "release";
    }
};

void addFence(Builder& builder, bool withinBlock) {
    builder.add({.run = runFence, .role = Role::Effect, .immediate = withinBlock, .isFence = true});
}

// PTX calls most integers unsigned, whatever they are. Of the wide ones, more are signed.
Scalar scalarOf(const ptx::Type& type) {
    if (type.kind == ptx::Type::Float)
        return type.name == "f32"            ? Scalar::F32
               : type.name == "f64"          ? Scalar::F64
               : type.name.starts_with("bf") ? Scalar::BF16
                                             : Scalar::F16;
    return type.bytes == 1 ? Scalar::U8 : type.bytes == 2 ? Scalar::I16 : type.bytes == 4 ? Scalar::I32 : Scalar::I64;
}

Step access(Handler run, Builder::Address address, ptx::Space space, AccessKind kind, size_t bytes) {
    if (bytes == 0 || bytes > 32)
        throw Unsupported();
    return {.run = run,
            .role = Role::Memory,
            .inputs = {address.base},
            .immediate = address.offset,
            .space = space,
            .access = kind,
            .accessBytes = uint8_t(bytes)};
}

std::vector<ptx::Operand> components(Instruction& instruction, size_t operand) {
    instruction.takeOneOf("v2 v4");
    std::vector<ptx::Operand> items = instruction.list(operand);
    if (items.size() > 4 || !std::has_single_bit(items.size()))
        throw Unsupported();
    return items;
}

std::vector<Register> load(Builder& builder, const ptx::Operand& from, ptx::Space space, const ptx::Type& type,
                           size_t count, AccessKind kind) {
    std::vector<Register> values;
    const int parameter = space == ptx::Space::Parameter ? builder.kernelParameter(from.name) : -1;
    Code& code = builder.linkage().code;
    if (parameter >= 0 && from.bits < code.program.parameterBytes[parameter] &&
        from.bits + count * type.bytes <= code.program.parameterBytes[parameter]) {
        for (size_t index = 0; index < count; ++index)
            values.push_back(
                code.fixed({FixedValue::Parameter, uint8_t(type.bytes == 8 ? 8 : 4), from.bits + index * type.bytes,
                            uint32_t(parameter), uint8_t(type.bytes), type.kind == ptx::Type::Signed}));
        return values;
    }
    const Builder::Address address = builder.address(from, space);
    Step step = access(loadHandler(type, builder.laneBytes(address.base)), address, space, kind, count * type.bytes);
    step.scalar = scalarOf(type);
    for (size_t index = 0; index < count; ++index)
        step.outputs.push_back(builder.fresh(type.bytes));
    return builder.add(std::move(step)).outputs;
}

void lowerLoad(Builder& builder, Instruction& instruction) {
    const Semantics semantics(instruction);
    const ptx::Type type = instruction.takeType();
    const auto targets = components(instruction, 0);
    const AccessKind kind = semantics.order == "volatile" ? AccessKind::VolatileRead
                            : semantics.isStrong()        ? AccessKind::StrongRead
                                                          : AccessKind::Read;
    const auto values = load(builder, instruction[1], instruction.takeSpace(), type, targets.size(), kind);
    if (kind == AccessKind::StrongRead && builder.stepCount() > 0)
        semantics.describe(builder.lastStep());
    for (size_t index = 0; index < targets.size(); ++index)
        builder.write(targets[index], values[index], type);
}

void lowerStore(Builder& builder, Instruction& instruction) {
    const Semantics semantics(instruction);
    const ptx::Type type = instruction.takeType();
    const ptx::Space space = instruction.takeSpace();
    const auto values = components(instruction, 1);
    if (semantics.releases())
        addFence(builder, semantics.withinBlock);
    const AccessKind kind = semantics.order == "volatile" ? AccessKind::VolatileWrite
                            : semantics.isStrong()        ? AccessKind::Atomic
                                                          : AccessKind::Write;
    const Builder::Address address = builder.address(instruction[0], space);
    Step step =
        access(storeHandler(type, builder.laneBytes(address.base)), address, space, kind, values.size() * type.bytes);
    step.scalar = scalarOf(type);
    semantics.describe(step);
    for (const ptx::Operand& value : values)
        step.inputs.push_back(builder.read(value, type));
    builder.add(std::move(step));
}

Builder::Address atomicAddress(Builder& builder, const ptx::Operand& operand, ptx::Space space) {
    const Builder::Address address = builder.address(operand, space);
    return builder.laneBytes(address.base) == 8 ? address : Builder::Address{builder.wideAddress(operand, space), 0};
}

Register addAtomic(Builder& builder, Builder::Address address, ptx::Space space, uint32_t bytes,
                   decltype(Step::combine) combine, Register operand, Register swap) {
    if (!combine || bytes < 2)
        throw Unsupported();
    Step step = access(runAtomic, address, space, AccessKind::Atomic, bytes);
    step.combine = combine;
    step.outputs = {builder.fresh(bytes)};
    step.inputs.insert(step.inputs.end(), {operand, swap});
    return builder.add(std::move(step)).outputs[0];
}

Step::Update updateOf(std::string_view operation, const ptx::Type& type) {
    using enum Step::Update;
    return operation == "cas"                   ? CompareAndSwap
           : isOneOf(operation, "exch inc dec") ? Other
           : type.kind == ptx::Type::Float      ? FloatFold
           : operation == "add"                 ? IntegerSum
                                                : IntegerFold;
}

void lowerAtomic(Builder& builder, Instruction& instruction) {
    const Semantics semantics(instruction);
    const ptx::Type type = instruction.takeType();
    const ptx::Space space = instruction.takeSpace();
    const std::string_view operation = instruction.takeOneOf("add and or xor exch cas inc dec min max");
    instruction.takeOneOf("v2 v4 v8");
    const size_t at = instruction.name() == "atom" ? 1 : 0;
    if (semantics.releases())
        addFence(builder, semantics.withinBlock);
    Builder::Address address = atomicAddress(builder, instruction[at], space);
    std::vector<Register> olds;
    for (const ptx::Operand& value : instruction.list(at + 1)) {
        const Register operand = builder.read(value, type);
        const Register swap = operation == "cas" ? builder.read(instruction[at + 2], type) : operand;
        olds.push_back(addAtomic(builder, address, space, type.bytes, atomicCombiner(operation, type), operand, swap));
        builder.lastStep().scalar = scalarOf(type);
        semantics.describe(builder.lastStep());
        builder.lastStep().update = updateOf(operation, type);
        builder.lastStep().mayTakeLock =
            operation == "cas" && (semantics.order.empty() || semantics.order == "relaxed");
        address.offset += type.bytes;
    }
    const auto targets = at == 1 ? instruction.list(0) : std::vector<ptx::Operand>();
    for (size_t index = 0; index < std::min(targets.size(), olds.size()); ++index)
        builder.write(targets[index], olds[index], type);
}

void lowerBarrierWait(Builder& builder, Instruction& instruction, ptx::Space space) {
    const Register state = load(builder, instruction[1], space, types::u64, 1, AccessKind::StrongRead)[0];
    const auto phaseOf = [&](Register word) {
        return builder.op("low", {builder.op("shr.u64", {word, builder.literal(mbarrier::phaseShift)})});
    };
    const Register awaited = instruction.take("parity")
                                 ? builder.op("and.b32", {builder.read(instruction[2], types::u32), builder.literal(1)})
                                 : phaseOf(builder.read(instruction[2], types::u64));
    builder.write(instruction[0], builder.op("setp.ne.u32", {phaseOf(state), awaited}), types::predicate);
}

void lowerMemoryBarrier(Builder& builder, Instruction& instruction) {
    const Semantics ignored(instruction);
    const ptx::Space space = instruction.takeSpace();
    const std::string_view action =
        instruction.takeOneOf("init inval arrive arrive_drop test_wait try_wait pending_count");
    instruction.take("b64");
    instruction.take("noComplete");
    const auto count = [&](size_t index) {
        return index < instruction.operandCount()
                   ? builder.op("widen.u32", {builder.read(instruction[index], types::u32)})
                   : builder.literal(1, 8);
    };
    if (action == "init") {
        addAtomic(builder, atomicAddress(builder, instruction[0], space), space, 8, mbarrier::initialize, count(1),
                  builder.literal(0, 8));
        builder.lastStep().onlyCopies = true;
    } else if (action.starts_with("arrive")) {
        addFence(builder, true);
        builder.write(instruction[0],
                      addAtomic(builder, atomicAddress(builder, instruction[1], space), space, 8, mbarrier::arrive,
                                count(2), builder.literal(action == "arrive_drop", 8)),
                      types::u64);
    } else if (action.ends_with("wait")) {
        lowerBarrierWait(builder, instruction, space);
    } else if (action == "pending_count") {
        builder.write(
            instruction[0],
            builder.op("and.b64", {builder.read(instruction[1], types::u64), builder.literal(mbarrier::countMask, 8)}),
            types::u32);
    } else if (action != "inval") {
        throw Unsupported();
    }
}

void lowerAsyncCopy(Builder& builder, Instruction& instruction) {
    if (!instruction.take("async") || instruction.take("bulk"))
        throw Unsupported();
    const auto await = [&](uint64_t commits) {
        builder.add({.run = runAwaitCopies, .role = Role::Effect, .immediate = commits});
    };
    if (instruction.take("commit_group")) {
        builder.add({.run = runCommitCopies, .role = Role::Effect});
    } else if (instruction.take("wait_group")) {
        await(instruction[0].bits + 1);
    } else if (instruction.take("wait_all")) {
        await(0);
    } else if (instruction.take("mbarrier")) { // the copies land now, so only the arrival without an increment counts
        const ptx::Space space = instruction.takeSpace();
        await(0);
        addFence(builder, true);
        if (contains(instruction.takeRest(), "noinc"))
            addAtomic(builder, atomicAddress(builder, instruction[0], space), space, 8, mbarrier::arrive,
                      builder.literal(1, 8), builder.literal(0, 8));
    } else {
        const bool hasPolicy = instruction.take("L2::cache_hint");
        const Semantics ignored(instruction);
        const ptx::Space targetSpace = instruction.takeSpace();
        const ptx::Space sourceSpace = instruction.takeSpace();
        const uint64_t bytes = instruction[2].bits;
        if (bytes != 4 && bytes != 8 && bytes != 16)
            throw Unsupported();
        Register wanted = builder.literal(bytes);
        if (instruction.operandCount() > (hasPolicy ? 4 : 3)) {
            const Register given = builder.read(instruction[3], types::u32);
            const bool saysToSkip = builder.isPredicate(instruction[3].name);
            wanted = saysToSkip ? builder.op("selp.b32", {builder.literal(0), wanted, given}) : given;
        }
        const Builder::Address target = atomicAddress(builder, instruction[0], targetSpace);
        builder
            .add(access(runFetchCopy, atomicAddress(builder, instruction[1], sourceSpace), sourceSpace,
                        AccessKind::Read, bytes))
            .inputs.push_back(wanted);
        builder.add(access(runQueueCopy, target, targetSpace, AccessKind::Write, bytes));
    }
}

void lowerSpaceTest(Builder& builder, Instruction& instruction) {
    const ptx::Space space = instruction.takeSpace();
    const Register region = builder.op("high", {builder.read(instruction[1], types::u64)});
    const Register isShared = builder.op("setp.eq.u32", {region, builder.literal(0)});
    const Register isLocal =
        builder.op("setp.ge.u32", {region, builder.literal(address::firstLocalRegion << (address::regionShift - 32))});
    if (space == ptx::Space::Constant || space == ptx::Space::Parameter)
        throw Unsupported();
    const Register isGlobal = builder.op("not.pred", {builder.op("or.pred", {isShared, isLocal})});
    builder.write(instruction[0],
                  space == ptx::Space::Shared  ? isShared
                  : space == ptx::Space::Local ? isLocal
                                               : isGlobal,
                  types::predicate);
}
} // namespace

bool lowerMemory(Builder& builder, Instruction& instruction) {
    const std::string_view name = instruction.name();
    if (name == "ld" || name == "ldu") {
        lowerLoad(builder, instruction);
    } else if (name == "st") {
        lowerStore(builder, instruction);
    } else if (name == "cvta") {
        instruction.take("to");
        instruction.takeSpace();
        const ptx::Type type = instruction.takeType();
        builder.write(instruction[0], builder.read(instruction[1], type), type, Role::Alias);
    } else if (name == "atom" || name == "red") {
        lowerAtomic(builder, instruction);
    } else if (name == "membar" || name == "fence") {
        const Semantics semantics(instruction);
        if (!contains(instruction.takeRest(), "proxy")) { // that orders a thread's own accesses of different kinds
            addFence(builder, semantics.withinBlock);
            builder.lastStep().releases = semantics.order != "acquire";
            builder.lastStep().acquires = semantics.order != "release";
        }
    } else if (name == "mbarrier") {
        lowerMemoryBarrier(builder, instruction);
    } else if (name == "cp") {
        lowerAsyncCopy(builder, instruction);
    } else if (name == "isspacep") {
        lowerSpaceTest(builder, instruction);
    } else if (isOneOf(
                   name,
                   "prefetch prefetchu applypriority discard createpolicy")) { // hints for caches that we do not have
        instruction.takeRest();
    } else {
        return false;
    }
    return true;
}
} // namespace wb::sim
