#include "core/sim/Simulator.h"

#include "core/device/GpuTable.h"
#include "core/ptx/LocalArrays.h"
#include "core/ptx/Parser.h"
#include "core/sim/checks/MemoryChecks.h"
#include "core/sim/checks/Wording.h"
#include "core/sim/exec/Grid.h"
#include "core/sim/inquiry/Observer.h"
#include "core/sim/lower/Lowering.h"
#include "core/sim/ops/OpTable.h"
#include "core/support/Text.h"

#include <link.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace wb {
namespace {
using namespace sim;

#ifdef __clang__
// For AVX-512, Clang loads the canonical NaN under a mask. An empty mask never faults that page in, and until something
// else does, each such load takes the processor's slow path: floats were 50 times slower in one run of 15.
void mapConstants() {
    const auto mapProgram = [](dl_phdr_info* program, size_t, void*) {
        for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum))
            if (const uintptr_t skipped = segment.p_vaddr % 4096; segment.p_type == PT_LOAD && segment.p_flags == PF_R)
                madvise(reinterpret_cast<void*>(program->dlpi_addr + segment.p_vaddr - skipped),
                        segment.p_memsz + skipped, MADV_POPULATE_READ);
        return 1; // the libraries follow
    };
    dl_iterate_phdr(mapProgram, nullptr);
}
#endif

class Interpreter final : public Simulator {
public:
    explicit Interpreter(int architecture) : m_info(simulatorInfo(architecture)) {}

    Result<> load(const ModuleImage& image) override {
        if (image.ptx != m_image.ptx || image.ptx.empty()) {
            m_programs.clear();
            WB_CHECK(parse(image));
        }
        releaseAll();
        m_addresses.clear();
        return createVariables();
    }

    Result<> extend(const ModuleImage& image) override {
        m_programs.clear();
        m_sharesManaged = true;
        return parse(image).and_then([&] { return createVariables(); });
    }

    void resetVariables() override { initializeVariables(0); }
    void setHeapBytes(uint64_t bytes) override { m_memory.heapBytes = std::min(bytes, limits::bufferBytes); }

    Result<DeviceAddress> placeTexture(const Buffer& buffer, const TextureView& view) override {
        WB_TRY(address, place(buffer, 0));
        return textureOver(buffer, view, address).and_then([&](const Texture& texture) {
            return createTexture(texture);
        });
    }

    Result<DeviceAddress> createTexture(const Texture& texture) override {
        Allocation* object = m_memory.add({"a texture object", ptx::Space::Constant});
        if (!object)
            return fail(ErrorCode::Unavailable, "The simulator has no addresses left for a texture.");
        object->texture = std::make_unique<Texture>(texture);
        for (const TextureLevel& level : std::span(texture.levels).first(texture.levelCount)) {
            uint32_t& narrowest = m_memory.find(level.address)->texelBytes;
            narrowest = narrowest == 0 ? texture.texelBytes() : std::min(narrowest, texture.texelBytes());
        }
        return object->address;
    }

    Result<DeviceAddress> place(const Buffer& buffer, uint64_t /*inputId*/) override {
        buffer.bytes.prefault();
        Allocation* allocation = m_memory.add({buffer.name, ptx::Space::Global, buffer.bytes.size(), buffer.type.bytes},
                                              buffer.bytes.data());
        if (!allocation)
            return fail(ErrorCode::Unavailable, "The simulator has no addresses left for {}.", buffer.name);
        if (buffer.written)
            allocation->written = std::make_unique<WrittenMap>(
                allocation->bytes, std::min(1U << std::countr_zero(buffer.type.bytes), 16U));
        m_placed.emplace_back(buffer, allocation);
        return allocation->address;
    }

    Result<> placeVariable(const std::string& symbol, const Buffer& buffer, bool overwrite) override {
        const auto variable = m_module.globals.find(symbol);
        Allocation* allocation =
            variable != m_module.globals.end() ? m_memory.find(m_addresses[variable->second]) : nullptr;
        if (!allocation || allocation->bytes != buffer.bytes.size())
            return badInput("The compiled code has no variable {} of {}.", buffer.name,
                            readableBytes(buffer.bytes.size()));
        if (overwrite)
            std::ranges::copy(buffer.bytes.span(), allocation->data);
        m_placed.emplace_back(buffer, allocation);
        return {};
    }

    Result<LaunchOutcome> launch(const KernelCall& call, const ProgressHandler& progress) override {
        std::vector<Touch> touches;
        return launchWithChildren(call, {progress, Tracking::None, touches}, 0);
    }

    Result<LaunchOutcome> launchTracking(const KernelCall& call, Tracking tracking,
                                         std::vector<Touch>& touches) override {
        return launchWithChildren(call, {{}, tracking, touches}, 0);
    }

    Result<Timing> time(const KernelCall& /*call*/, double /*seconds*/) override {
        return fail(ErrorCode::Unavailable, "Only a GPU can time a kernel.");
    }

    Result<std::vector<Buffer>> readBack() override {
        for (const auto& [buffer, allocation] : m_placed) {
            if (allocation->data != buffer.bytes.data())
                std::copy_n(allocation->data, buffer.bytes.size(), buffer.bytes.data());
            if (buffer.written)
                exportWritten(*allocation->written, buffer);
        }
        return {};
    }

    void releaseAll() override {
        m_placed.clear();
        m_memory.clear();
    }

    Result<DeviceAddress> allocate(const std::string& name, uint64_t bytes, Residence residence) override {
        const MemoryLabel label{name, ptx::Space::Global, bytes};
        Allocation* allocation = bytes > limits::bufferBytes      ? nullptr
                                 : residence == Residence::Device ? m_memory.add(label)
                                                                  : m_memory.addSharedWithHost(label);
        if (!allocation)
            return fail(ErrorCode::Unavailable, "The simulator cannot allocate {} for {}.", readableBytes(bytes), name);
        allocation->written = std::make_unique<WrittenMap>(bytes, 4);
        return allocation->address;
    }

    Result<DeviceAddress> adopt(const std::string& name, std::span<std::byte> memory) override {
        const Allocation* allocation = memory.size() <= limits::bufferBytes
                                           ? m_memory.add({name, ptx::Space::Global, memory.size()}, memory.data())
                                           : nullptr;
        if (!allocation)
            return fail(ErrorCode::Unavailable, "The simulator cannot map {}.", name);
        return allocation->address;
    }

    void release(DeviceAddress address) override { m_memory.free(*m_memory.find(address)); }

    Result<DeviceAddress> addressOf(const std::string& symbol) override {
        const uint64_t address = symbolAddress(symbol);
        return address != 0 ? Result<DeviceAddress>(address)
                            : badInput("The compiled code has no variable {}.", demangled(symbol));
    }

    std::span<const std::byte> read(DeviceAddress address, uint64_t bytes) const override {
        return {bytesAt(address), bytes};
    }

    std::span<std::byte> overwrite(DeviceAddress address, uint64_t bytes) override {
        if (const Allocation& allocation = *m_memory.find(address); allocation.written) {
            allocation.written->set(address - allocation.address, bytes, true);
            allocation.written->isFull |= bytes == allocation.bytes;
        }
        return {bytesAt(address), bytes};
    }

    void copy(DeviceAddress to, DeviceAddress from, uint64_t bytes) override {
        const Allocation& source = *m_memory.find(from);
        const Allocation& target = *m_memory.find(to);
        const bool hasGaps =
            target.written && !target.mappings && &source != &target && unwrittenBytes(from, bytes) > 0;
        std::memmove(overwrite(to, bytes).data(), bytesAt(from), bytes);
        if (hasGaps)
            target.written->copyGaps(to - target.address, *source.written, from - source.address, bytes);
    }

    uint64_t unwrittenBytes(DeviceAddress address, uint64_t bytes) const override {
        const Allocation& allocation = *m_memory.find(address);
        noteHostsWrites(allocation);
        return allocation.written ? allocation.written->unwrittenBytes(address - allocation.address, bytes) : 0;
    }

    bool isLost() const override { return false; }

private:
    struct Listeners {
        ProgressHandler progress;
        Tracking tracking = Tracking::None;
        std::vector<Touch>& touches;
    };

    Result<> parse(const ModuleImage& image) {
        m_module = {};
        m_image = image;
        auto module = ptx::parse(m_image.ptx);
        if (!module) {
            m_image = {};
            return tl::unexpected(module.error());
        }
        m_module = std::move(*module);
        ptx::splitLocalDepots(m_module);
        return {};
    }

    Result<LaunchOutcome> launchWithChildren(const KernelCall& call, const Listeners& listeners, uint32_t depth) {
        std::vector<ChildLaunch> children;
        WB_TRY(outcome, launchAlone(call, listeners, children));
        std::ranges::stable_sort(children, {},
                                 [](const ChildLaunch& child) { return std::pair(child.isTail, child.parent); });
        for (const ChildLaunch& child : children) {
            if (!outcome.completed || hasErrors(outcome.findings))
                break;
            if (depth == limits::callDepth || size_t(child.kernel) >= m_module.functions.size())
                return fail(ErrorCode::Unavailable,
                            "A kernel launched what is no kernel, or launches were nested more than {} deep.",
                            limits::callDepth);
            WB_TRY(more, launchWithChildren(callOf(child, call.options), listeners, depth + 1));
            append(outcome.findings, more.findings);
            outcome.output += more.output;
            outcome.kernelMs += more.kernelMs;
            outcome.completed = more.completed;
            outcome.accesses += more.accesses;
            addFootprints(outcome.footprints, more.footprints);
        }
        return std::move(outcome);
    }

    KernelCall callOf(const ChildLaunch& child, LaunchOptions options) const {
        const ptx::Function& kernel = m_module.functions[size_t(child.kernel)];
        options.inquiry = {};
        KernelCall call{.symbol = std::string(kernel.name),
                        .geometry = child.geometry,
                        .options = options,
                        .maySynchronizeGrid = false};
        uint64_t offset = 0;
        for (const int index : kernel.parameters) {
            const ptx::Variable& parameter = m_module.variables[size_t(index)];
            const uint64_t alignment = std::max(parameter.alignment, parameter.typeBytes);
            const uint64_t begin = std::min((offset + alignment - 1) / alignment * alignment, child.parameters.size());
            offset = std::min(begin + parameter.bytes, child.parameters.size());
            call.parameters.emplace_back(child.parameters.data() + begin, child.parameters.data() + offset);
        }
        return call;
    }

    static void addFootprints(std::vector<Footprint>& parents, const std::vector<Footprint>& children) {
        for (const Footprint& child : children) {
            const auto known = std::ranges::find(parents, child.name, &Footprint::name);
            if (known == parents.end()) {
                parents.push_back(child);
                continue;
            }
            known->endBytes = std::max(known->endBytes, child.endBytes);
            known->read |= child.read;
            known->written |= child.written;
            known->readFirst |= child.readFirst;
        }
    }

    Result<LaunchOutcome> launchAlone(const KernelCall& call, const Listeners& listeners,
                                      std::vector<ChildLaunch>& children) {
        WB_TRY(program, programOf(call));
        if (!m_memory.hasRoomFor(call.parameters.size() + 1)) // the grid may need one for each, and its barrier
            return fail(ErrorCode::Unavailable, "The simulator has no addresses left for this launch.");
        for (const auto& [buffer, allocation] : m_placed)
            if (call.options.isOpenEnded() && !allocation->written)
                allocation->written = std::make_unique<WrittenMap>(allocation->bytes, 16);
        WB_TRY(observer, observerFor(subjectOf(call.options.inquiry, *program)));
        const Stopwatch stopwatch;
        Grid grid(*program, call, m_info, m_memory, listeners.progress, observer.get(), listeners.tracking);
        grid.run();
        LaunchOutcome outcome{.output = grid.output(),
                              .kernelMs = stopwatch.milliseconds(),
                              .completed = !grid.isStopped(),
                              .finishedBlocks = grid.finishedBlocks(),
                              .answer = observer ? observer->answer() : Answer()};
        outcome.findings = describeFaults(grid.faults.faults(),
                                          {m_module, m_image.userFiles, call.geometry, grid.finishedBlocks(),
                                           outcome.kernelMs / 1000, grid.lacksGridBarrier(), grid.hasRunOutOfHeap});
        if (grid.hasTimedOut() && std::ranges::count(outcome.findings, FindingId::Timeout, &Finding::id) == 0)
            outcome.findings.push_back(
                {.id = FindingId::Timeout,
                 .message =
                     fmt::format("After {}, {} of {} had finished.", readableTime(outcome.kernelMs),
                                 groupedDigits(grid.finishedBlocks()), counted(call.geometry.grid.count(), "block")),
                 .topic = "timeout-slow"});
        if (grid.printedBytes > limits::outputBytes)
            outcome.findings.push_back(
                {.id = FindingId::OutputCapped,
                 .severity = Severity::Note,
                 .message = fmt::format("The output was cut off after {}.", readableBytes(limits::outputBytes))});
        outcome.footprints = footprintsOf(grid);
        outcome.accesses = grid.trialAccesses;
        outcome.hasOverflowedHalf = grid.hasOverflowedHalf;
        std::ranges::move(grid.touches(), std::back_inserter(listeners.touches));
        children = std::move(grid.children.started);
        return outcome;
    }

    std::vector<Footprint> footprintsOf(const Grid& grid) const {
        std::vector<Footprint> footprints;
        for (auto [label, footprint] : grid.footprints) {
            footprint.name = label->name;
            footprint.bytes = label->bytes;
            footprint.of = label == &grid.dynamicShared         ? Footprint::Of::DynamicShared
                           : label->space == ptx::Space::Shared ? Footprint::Of::SharedArray
                                                                : Footprint::Of::Buffer;
            footprints.push_back(footprint);
        }
        return footprints;
    }

    Subject subjectOf(const Inquiry& inquiry, const Program& program) const {
        Subject subject{inquiry, program, m_module, m_image.userFiles};
        for (const auto& [buffer, allocation] : m_placed) {
            subject.buffers.push_back(allocation);
            if (buffer.name == inquiry.buffer) {
                subject.buffer = allocation;
                subject.elementBytes = buffer.type.bytes;
            }
        }
        return subject;
    }

    std::byte* bytesAt(DeviceAddress address) const {
        const Allocation& allocation = *m_memory.find(address);
        return allocation.data + (address - allocation.address);
    }

    static void exportWritten(const WrittenMap& map, const Buffer& buffer) {
        buffer.written.prefault();
        if (buffer.type.bytes == 1U << map.granuleShift)
            std::memcpy(buffer.written.data(), map.granules.data(), buffer.count());
        else
            for (uint64_t element = 0; element < buffer.count(); ++element)
                buffer.written.data()[element] = std::byte(map.anyIn(element * buffer.type.bytes, buffer.type.bytes));
    }

    // The same module always gets the same addresses, so its decoded kernels stay valid.
    Result<> createVariables() {
        const size_t first = m_addresses.size();
        m_addresses.resize(m_module.variables.size());
        for (size_t index = first; index < m_addresses.size(); ++index) {
            const ptx::Variable& variable = m_module.variables[index];
            if (variable.space != ptx::Space::Global && variable.space != ptx::Space::Constant)
                continue;
            const MemoryLabel label{demangled(std::string(variable.name.substr(0, variable.name.find("$part")))),
                                    variable.space, variable.bytes, variable.typeBytes > 1 ? variable.typeBytes : 0};
            const Allocation* allocation =
                variable.isManaged && m_sharesManaged ? m_memory.addSharedWithHost(label) : m_memory.add(label);
            if (!allocation)
                return fail(ErrorCode::Unavailable, "The code has more variables than the simulator has addresses.");
            m_addresses[index] = allocation->address;
        }
        initializeVariables(first);
        return {};
    }

    void initializeVariables(size_t first) {
        for (size_t index = first; index < m_addresses.size(); ++index) {
            const Allocation* allocation = m_memory.find(m_addresses[index]);
            if (!allocation)
                continue;
            const ptx::Variable& variable = m_module.variables[index];
            auto* bytes = reinterpret_cast<uint8_t*>(allocation->data);
            std::fill(std::ranges::copy(variable.initializer, bytes).out, bytes + variable.bytes, 0);
            for (const ptx::Relocation& relocation : variable.relocations) {
                const uint64_t bits =
                    (symbolAddress(relocation.symbol) + relocation.addend) >> (8 * relocation.firstByte);
                std::memcpy(bytes + relocation.offset, &bits, relocation.bytes);
            }
        }
    }

    uint64_t symbolAddress(std::string_view symbol) const {
        if (const auto variable = m_module.globals.find(symbol); variable != m_module.globals.end())
            return m_addresses[variable->second];
        const auto function = m_module.functionsByName.find(symbol);
        return function != m_module.functionsByName.end() ? address::functions + uint64_t(function->second) : 0;
    }

    Result<const Program*> programOf(const KernelCall& call) {
        const auto kernel = m_module.functionsByName.find(call.symbol);
        if (kernel == m_module.functionsByName.end() || !m_module.functions[kernel->second].isKernel ||
            m_module.functions[kernel->second].body.empty())
            return badInput("The compiled code has no kernel {}.", demangled(call.symbol));
        auto known = m_programs.find(kernel->second);
        if (known == m_programs.end())
            known = m_programs
                        .emplace(kernel->second, lowerKernel(m_module, kernel->second, m_addresses, m_image.userFiles))
                        .first;
        if (!std::ranges::equal(known->second.parameterBytes, call.parameters, {}, {}, std::ranges::size))
            return badInput("The arguments do not have the sizes that {} takes.", demangled(call.symbol));
        return &known->second;
    }

    DeviceInfo m_info;
    ModuleImage m_image;
    ptx::Module m_module;
    std::vector<uint64_t> m_addresses;
    std::map<int, Program> m_programs;
    bool m_sharesManaged = false; ///< Only a program has a host that uses its __managed__ variables.
    GlobalMemory m_memory;
    std::vector<std::pair<Buffer, Allocation*>> m_placed;
};
} // namespace

std::unique_ptr<Simulator> makeSimulator(int architecture) {
    return std::make_unique<Interpreter>(architecture);
}

void warmUpSimulator() {
#ifdef __clang__
    mapConstants();
#endif
    tbb::parallel_for(0, tbb::this_task_arena::max_concurrency(), [](int) { sim::opTable(); });
}
} // namespace wb
