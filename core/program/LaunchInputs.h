#pragma once
#include "core/program/Runtime.h"

namespace wb::program {
/// Finds the blocks that a launch is given, and reports the pointers that cannot be right.
class LaunchInputs {
public:
    LaunchInputs(Runtime& runtime, const Kernel& kernel, const KernelCall& call, const Site& site);

    bool hasHostPointer() const { return m_hasHostPointer; }
    const std::vector<Block*>& blocks() const { return m_blocks; }
    uint64_t bytes() const;
    /// With a purpose, it takes snapshots, also of the blocks that pointers within them lead to.
    CapturedLaunch capture(std::optional<Memory::Purpose> purpose);

private:
    struct Given {
        const Argument* argument = nullptr;
        Block* block = nullptr;
        uint64_t skippedBytes = 0;
    };
    const std::byte* valueOf(const Argument& argument) const;
    void examinePointer(const Argument& argument, const void* pointer);
    void checkRestricted(const Given& later) const;
    void add(Block& block);

    Runtime& m_runtime;
    const Signature& m_signature;
    const KernelCall& m_call;
    const Site& m_site;
    std::vector<Given> m_given;
    std::vector<Block*> m_blocks;
    bool m_hasHostPointer = false;
};
} // namespace wb::program
