#include "core/sim/checks/Wording.h"

#include "core/ptx/SourceMap.h"
#include "core/support/Text.h"

#include <fmt/core.h>

#include <set>

namespace wb::sim {
namespace {
const char* verbOf(AccessKind kind) {
    return kind == AccessKind::Atomic   ? "atomically updated"
           : kind == AccessKind::Update ? "updated"
           : writes(kind)               ? "wrote"
                                        : "read";
}

std::string featureOf(std::string_view instruction, int line) {
    const std::string_view stem = instruction.substr(0, instruction.find('.'));
    if (isOneOf(stem, "tex tld4 txq suld sust sured suq istypep"))
        return "this form of access to a texture or surface";
    if (stem == "wgmma" || stem == "setmaxnreg")
        return "warpgroup instructions (wgmma)";
    if (contains(instruction, "bulk") || contains(instruction, "tensormap") || contains(instruction, "_tx"))
        return "the tensor memory accelerator (TMA)";
    if (contains(instruction, "cluster") || isOneOf(stem, "mapa getctarank"))
        return "thread block clusters";
    return instruction.starts_with("cuda") || contains(instruction, "cudaCDP")
               ? "this call of the runtime from a kernel"
               : fmt::format("the instruction on line {}", line);
}

class Writer {
public:
    Writer(const Fault& fault, const WordingContext& context) : m_fault(fault), m_context(context) {}

    Finding write() {
        const std::vector<Location> places = locationsOf(m_fault.site);
        m_finding.location = places.empty() ? Location() : places.front();
        for (size_t outer = 1; outer < places.size(); ++outer)
            m_finding.related.push_back({places[outer], "called from here"});
        if (m_fault.memory)
            m_finding.facts["name"] = m_fault.memory->name;
        describe();
        if (m_fault.threads > 1 && m_fault.kind != FaultKind::Timeout && m_fault.kind != FaultKind::Unsupported)
            m_finding.message += fmt::format(" {} did the same.", counted(m_fault.threads - 1, "more thread"));
        return m_finding;
    }

private:
    std::vector<Location> locationsOf(Site site) const {
        return ptx::userLocations(m_context.module, site.position, m_context.userFiles);
    }

    std::string nameOf(ThreadId id) const {
        return fmt::format("{} of block {}", formatPosition(m_context.geometry.block.position(id.thread)),
                           formatPosition(m_context.geometry.grid.position(id.block)));
    }

    template <typename... Args>
    void say(FindingId id, const char* topic, fmt::format_string<Args...> predicate, Args&&... args) {
        m_finding.id = id;
        m_finding.topic = topic;
        m_finding.message =
            fmt::format("Thread {} {}", nameOf(m_fault.thread), fmt::format(predicate, std::forward<Args>(args)...));
    }

    /// Notes the other site, and returns "on line 7". For inlined code, it names the outermost line that differs.
    std::string relate(const char* note) {
        const std::vector<Location> own = locationsOf(m_fault.site);
        const std::vector<Location> places = locationsOf(m_fault.otherSite);
        if (places.empty())
            return "elsewhere";
        const auto differing = std::ranges::mismatch(places, own).in1;
        const Location& place = differing != places.end() ? *differing : places.front();
        m_finding.related.insert(m_finding.related.begin(), {place, note});
        return fmt::format("on line {}", place.line);
    }

    uint32_t elementBytes() const {
        return m_fault.memory->elementBytes != 0 ? m_fault.memory->elementBytes : m_fault.bytes;
    }

    std::string element(int64_t offset) const {
        const int64_t index = offset >= 0 ? offset / elementBytes() : (offset + 1) / int64_t(elementBytes()) - 1;
        const std::string& name = m_fault.memory->name;
        if (contains(name, " "))
            return fmt::format("element {} of {}", index, name);
        return m_fault.memory->bytes == elementBytes() && index == 0 && m_fault.memory->space == ptx::Space::Shared
                   ? name
                   : fmt::format("{}[{}]", name, index);
    }

    const char* verb() const { return verbOf(m_fault.site.access); }

    void describeOutOfBounds() {
        const MemoryLabel& memory = *m_fault.memory;
        const bool isShared = memory.space == ptx::Space::Shared;
        const std::string owner =
            contains(memory.name, " ") ? "it" : (isShared ? "the shared array " : "") + memory.name;
        // A wide access that starts inside is named by the first element outside.
        const int64_t stray = m_fault.offset < 0 ? m_fault.offset : std::max(m_fault.offset, int64_t(memory.bytes));
        const bool hasOverflowed = !isShared && m_fault.offset / elementBytes() <= -(int64_t(1) << 30);
        const char* topic = memory.space == ptx::Space::Local ? "out-of-bounds-local"
                            : hasOverflowed                   ? "index-overflow"
                            : m_fault.offset < 0 || m_fault.offset >= int64_t(0xf0000000) * elementBytes()
                                ? "out-of-bounds-negative"
                            : !isShared        ? "out-of-bounds"
                            : memory.isDynamic ? "out-of-bounds-dynamic-shared"
                                               : "out-of-bounds-shared";
        const std::string size = counted(memory.bytes / elementBytes(), "element");
        m_finding.facts["bytes"] = std::to_string(memory.bytes);
        say(FindingId::OutOfBounds, topic, "{} {}, but {} has {}.", verb(), element(stray), owner,
            replaced(size, ",", ""));
    }

    void describeRace() {
        const auto isUpdate = [](Site site) { return site.access == AccessKind::Update; };
        const std::string where = relate("the other access");
        if (m_fault.doubt != Fault::Doubt::None) {
            const bool isLock = m_fault.doubt == Fault::Doubt::UnfencedLock;
            m_finding.severity = Severity::Warning;
            return say(FindingId::Race, isLock ? "race-unfenced-lock" : "race-volatile-atomic",
                       "{} {}, and thread {} {} it {}, {}.", verb(), element(m_fault.offset), nameOf(m_fault.other),
                       verbOf(m_fault.otherSite.access), where,
                       isLock ? "under a lock that lacks a fence where it is taken" : "with nothing to order the two");
        }
        const bool onOneLine =
            !m_finding.related.empty() && m_finding.related[0].location.line == m_finding.location.line;
        const bool bothWrite = writes(m_fault.site.access) && writes(m_fault.otherSite.access);
        const bool isOutOfScope = m_fault.site.withinBlock || m_fault.otherSite.withinBlock;
        const char* topic = isOutOfScope && m_fault.reach() == 2                                 ? "race-scope"
                            : isUpdate(m_fault.site) && isUpdate(m_fault.otherSite) && onOneLine ? "race-update"
                            : bothWrite && onOneLine                                             ? "race-writes"
                            : m_fault.reach() == 2                                               ? "race-blocks"
                            : m_fault.reach() == 1                                               ? "race"
                                                                                                 : "race-warp";
        say(FindingId::Race, topic, "{} {}, and thread {} {} it {}, with nothing to order the two.", verb(),
            element(m_fault.offset), nameOf(m_fault.other), verbOf(m_fault.otherSite.access), where);
    }

    void describeTimeout() {
        const uint64_t blocks = m_context.geometry.grid.count();
        say(FindingId::Timeout, m_context.finishedBlocks > 0 ? "timeout-slow" : "timeout",
            "was still in this loop after {:.3g} s. {} of {} had finished.", m_context.seconds,
            groupedDigits(m_context.finishedBlocks), counted(blocks, "block"));
    }

    void describe() {
        const Fault& fault = m_fault;
        const uint32_t lane = fault.thread.thread % warpSize;
        switch (fault.kind) {
        case FaultKind::OutOfBounds: return describeOutOfBounds();
        case FaultKind::Race: return describeRace();
        case FaultKind::Timeout: return describeTimeout();
        case FaultKind::Misaligned:
            m_finding.facts["bytes"] = std::to_string(fault.bytes);
            return say(FindingId::Misaligned, "", "{} {} bytes at byte {} of {}, which is not a multiple of {}.",
                       verb(), fault.bytes, fault.offset, fault.memory->name, fault.bytes);
        case FaultKind::UseAfterFree:
            return say(FindingId::UseAfterFree, "", "{} {}, which had been freed.", verb(), element(fault.offset));
        case FaultKind::WildPointer:
            if (fault.readsTableOfFunctions && fault.value >> 32 != 0 && fault.value < address::hostEnd)
                return say(FindingId::HostPointer, "host-virtual-table",
                           "called a virtual function through a table in the host's memory.");
            if (m_context.hasRunOutOfHeap && fault.value >> address::sharedShift == 0)
                return say(FindingId::OutOfBounds, "device-heap-full",
                           "{} through a null pointer, after malloc had run out of memory.", verb());
            if (fault.value >> 32 != 0 && fault.value < address::hostEnd)
                return say(FindingId::HostPointer, "", "{} address {:#x}, which is in the host's memory.", verb(),
                           fault.value);
            return say(FindingId::OutOfBounds, "wild-pointer", "{} address {:#x}, which {}.", verb(), fault.value,
                       fault.value >> address::sharedShift == 0 ? "comes from a null pointer" : "belongs to no buffer");
        case FaultKind::ReadOnly:
            return say(FindingId::OutOfBounds, "read-only-memory", "{} {}, which is read-only for kernels.", verb(),
                       element(fault.offset));
        case FaultKind::BadFree:
            return say(FindingId::UseAfterFree, "bad-free",
                       "freed address {:#x}, which is not a live block from malloc.", fault.value);
        case FaultKind::BadTexture:
            return say(FindingId::OutOfBounds, "bad-texture",
                       "used {:#x} as a texture or surface, which is no live object.", fault.value);
        case FaultKind::OutsideSurface:
            return say(FindingId::OutOfBounds, "outside-surface", "{} {}.", verb(), fault.text);
        case FaultKind::UninitializedRead:
            if (fault.isSharedWithHost) // a GPU hands out such memory zeroed, though nothing promises that
                m_finding.severity = Severity::Warning;
            return say(FindingId::UninitializedRead,
                       fault.memory->space == ptx::Space::Shared  ? "uninitialized-shared"
                       : fault.memory->space == ptx::Space::Local ? "uninitialized-local"
                                                                  : "",
                       "{} {} before anything had written it.",
                       fault.site.access == AccessKind::Atomic ? verb() : "read", element(fault.offset));
        case FaultKind::BarrierMismatch:
            return say(FindingId::BarrierDivergence, "", "waited at this barrier while thread {} waited at the one {}.",
                       nameOf(fault.other), relate("the other barrier"));
        case FaultKind::BarrierSkipped:
            return say(FindingId::BarrierDivergence, "barrier-skipped",
                       "went around this barrier, by the condition {}, and carried on while thread {} waited at it.",
                       relate("the condition"), nameOf(fault.other));
        case FaultKind::BarrierDeadlock:
            return say(FindingId::BarrierDivergence, "barrier-deadlock",
                       "waited at a barrier that too few threads can still reach.");
        case FaultKind::LaneNotInMask:
            return say(FindingId::WarpMask, "", "is lane {}, which the mask {:#010x} of this call leaves out.", lane,
                       fault.value);
        case FaultKind::LanesMissing:
            return say(FindingId::WarpMask, "warp-lanes-missing",
                       "waited here for the lanes in the mask {:#010x}, but lane {} never came.", fault.value,
                       fault.other.thread % warpSize);
        case FaultKind::UndefinedShuffle:
            return say(FindingId::WarpMask, "warp-absent-lane",
                       "stored a value {} that this shuffle took from a lane that was not taking part.",
                       relate("the value is stored here"));
        case FaultKind::UnsetVariable:
            return say(FindingId::UninitializedRead, "uninitialized-variable",
                       "computed with a variable that was never set, and stored the result {}.",
                       relate("the result is stored here"));
        case FaultKind::Assertion: return say(FindingId::Assert, "", "failed assert({}).", fault.text);
        case FaultKind::Trap:
            if (m_context.lacksGridBarrier)
                return say(FindingId::Trap, "grid-sync-in-plain-launch",
                           "reached a barrier of the whole grid, which this launch does not have.");
            return say(FindingId::Trap, "", "reached a trap.");
        case FaultKind::StackOverflow:
            return say(FindingId::StackOverflow, "", "ran out of stack, {} deep.", counted(fault.value, "call"));
        case FaultKind::Unsupported:
            m_finding.facts["feature"] = featureOf(fault.text, m_finding.location.line);
            return say(FindingId::NeedsGpu, "", "reached {}, which the simulator does not have.", fault.text);
        }
    }

    const Fault& m_fault;
    const WordingContext& m_context;
    Finding m_finding;
};
} // namespace

Findings describeFaults(std::vector<Fault> faults, const WordingContext& context) {
    // A read that merely came too early is reported as the race that it is.
    std::set<const MemoryLabel*> raced;
    for (const Fault& fault : faults)
        if (fault.kind == FaultKind::Race)
            raced.insert(fault.memory);
    std::erase_if(faults, [&](const Fault& fault) {
        return fault.kind == FaultKind::UninitializedRead && raced.contains(fault.memory) &&
               fault.site.access == AccessKind::Read;
    });
    std::ranges::stable_sort(faults, [](const Fault& a, const Fault& b) {
        return std::tuple(a.kind, -a.reach(), a.thread, a.site) < std::tuple(b.kind, -b.reach(), b.thread, b.site);
    });

    // One line often makes several accesses, and unrolling repeats each of them.
    Findings findings;
    std::set<std::tuple<FindingId, std::string, int, std::string>> seen;
    for (const Fault& fault : faults) {
        Finding finding = Writer(fault, context).write();
        const bool isTimeout = fault.kind == FaultKind::Timeout;
        if (seen.emplace(finding.id, isTimeout ? "" : finding.location.file, isTimeout ? 0 : finding.location.line,
                         fault.memory ? fault.memory->name : "")
                .second)
            findings.push_back(std::move(finding));
    }
    std::ranges::stable_sort(
        findings, {}, [](const Finding& finding) { return std::tie(finding.location.file, finding.location.line); });
    return findings;
}
} // namespace wb::sim
