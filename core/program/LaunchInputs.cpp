#include "core/program/LaunchInputs.h"

#include "core/support/Text.h"

#include <sys/uio.h>
#include <unistd.h>

namespace wb::program {
namespace {
bool isReadableByHost(const void* pointer) {
    char byte = 0;
    const iovec local{&byte, 1};
    const iovec remote{const_cast<void*>(pointer), 1};
    return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == 1;
}

Scalar scalarOf(const Argument& argument) {
    return argument.kind == Argument::Kind::Scalar ? argument.element.fields[0].scalar : Scalar::U64;
}
} // namespace

LaunchInputs::LaunchInputs(Runtime& runtime, const Kernel& kernel, const KernelCall& call, const Site& site)
    : m_runtime(runtime), m_signature(kernel.compiled.signature), m_call(call), m_site(site) {
    for (const Argument& argument : m_signature.arguments) {
        if (argument.kind == Argument::Kind::Variable) {
            for (Variable& variable : runtime.modules.variables)
                if (variable.module == kernel.module && variable.name == argument.name)
                    if (Block* block = runtime.blockOf(variable, site.location))
                        m_given.push_back({.argument = &argument, .block = block});
        } else if (const std::byte* value = valueOf(argument);
                   value && argument.kind == Argument::Kind::Buffer && !argument.texture) {
            examinePointer(argument, loadAs<const void*>(value));
        }
    }
    for (const Given& given : m_given)
        add(*given.block);
    if (!m_signature.parameterBytes.empty() || call.parameters.empty())
        return;
    // Without a signature, any word may be a pointer, and any variable may be used.
    for (const std::vector<std::byte>& parameter : call.parameters)
        for (Block* block : runtime.memory.reachedFrom({const_cast<std::byte*>(parameter.data()), parameter.size()}))
            add(*block);
}

void LaunchInputs::add(Block& block) {
    block.latestLaunch = &m_site;
    block.latestThreads = m_call.geometry.grid.count() * m_call.geometry.block.count();
    if (m_blocks.size() < limits::buffersPerLaunch && std::ranges::count(m_blocks, &block) == 0)
        m_blocks.push_back(&block);
}

uint64_t LaunchInputs::bytes() const {
    uint64_t total = 0;
    for (const Block* block : m_blocks)
        total += block->bytes;
    return total;
}

const std::byte* LaunchInputs::valueOf(const Argument& argument) const {
    if (argument.parameter >= m_call.parameters.size() ||
        argument.offset + bytesOf(scalarOf(argument)) > m_call.parameters[argument.parameter].size())
        return nullptr;
    return m_call.parameters[argument.parameter].data() + argument.offset;
}

void LaunchInputs::checkRestricted(const Given& later) const {
    for (const Given& earlier : m_given) {
        const Argument& one = *earlier.argument;
        const Argument& other = *later.argument;
        if (earlier.block == later.block && earlier.skippedBytes == later.skippedBytes && one.isRestricted &&
            other.isRestricted && one.isConst != other.isConst)
            m_runtime.report({.id = FindingId::AliasedArguments,
                              .severity = Severity::Warning,
                              .location = m_site.location,
                              .message = fmt::format("The launch passes {} as both {} and {}, which are __restrict__.",
                                                     m_runtime.memory.nameOf(*later.block), one.name, other.name)});
    }
}

void LaunchInputs::examinePointer(const Argument& argument, const void* pointer) {
    Memory& memory = m_runtime.memory;
    Block* block = memory.find(pointer);
    if (block && !block->freedAt) {
        memory.learnType(*block, argument.element);
        const Given given{.argument = &argument,
                          .block = block,
                          .skippedBytes = reinterpret_cast<DeviceAddress>(pointer) - block->address};
        checkRestricted(given);
        m_given.push_back(given);
        return;
    }
    if (!pointer || (m_runtime.gpu && GpuObserver::isKnownToRuntime(pointer)))
        return;
    if (block && block->freedAt) {
        m_runtime.report({.id = FindingId::UseAfterFree,
                          .location = m_site.location,
                          .message = fmt::format("The launch passes {} as {}, but it was freed on line {}.",
                                                 memory.nameOf(*block), argument.name, block->freedAt->line),
                          .related = {{*block->freedAt, "freed here"}}});
    } else if (!contains(argument.name, ".") &&
               isReadableByHost(pointer)) { // a struct may hold some that the kernel never uses
        m_hasHostPointer = true;
        m_runtime.report(
            {.id = FindingId::HostPointer,
             .location = m_site.location,
             .message = fmt::format("The launch passes a pointer to the host's memory as {}.", argument.name)});
    }
}

CapturedLaunch LaunchInputs::capture(std::optional<Memory::Purpose> purpose) {
    Memory& memory = m_runtime.memory;
    CapturedLaunch launch{.kernel = m_signature.name, .call = m_call};
    if (purpose) // a variable that is a pointer, or that a library's function uses, is among no kernel's arguments
        for (const Variable& variable : m_runtime.modules.variables)
            if (variable.block)
                add(*variable.block);
    std::map<const Block*, Snapshot> snapshots;
    for (size_t index = 0; index < m_blocks.size(); ++index) { // NOLINT(modernize-loop-convert): it grows
        Block& block = *m_blocks[index];
        const Snapshot& contents = snapshots[&block] =
            purpose ? memory.snapshot(block, *purpose) : Snapshot{.allocation = block.index};
        for (Block* reached : memory.reachedFrom(block, contents))
            add(*reached);
        if (std::ranges::count(m_given, &block, &Given::block) == 0)
            launch.inputs.push_back({.contents = contents});
    }
    for (const Given& given : m_given)
        launch.inputs.push_back(
            {.name = given.argument->name, .contents = snapshots[given.block], .skippedBytes = given.skippedBytes});
    for (const Argument& argument : m_signature.arguments)
        if (const std::byte* value = argument.kind == Argument::Kind::Scalar ? valueOf(argument) : nullptr)
            launch.inputs.push_back({.name = argument.name,
                                     .value = formatScalar(scalarOf(argument), loadScalar(scalarOf(argument), value))});
    return launch;
}
} // namespace wb::program
