#pragma once
#include "core/compile/Compilation.h"
#include "core/ptx/Linker.h"

#include <deque>
#include <unordered_map>

namespace wb::program {
struct Block;

/// What one source file, or one set of linked files, has registered.
struct Module {
    const void* wrapper = nullptr; ///< Null for the code that NVRTC made.
    void** handle = nullptr;
    ptx::Linker::Renamings renamings;
};

struct Kernel {
    const Module* module = nullptr;
    std::string symbol;      ///< Within its module.
    CompiledKernel compiled; ///< Its symbol is that in the linked text, or "" if there is no PTX for it.
    bool isDescribed = false;
    std::optional<int> allowedSharedBytes;
};

struct Variable {
    const Module* module = nullptr;
    std::string symbol;
    const void* shadow = nullptr; ///< The host's variable of the same name. For a managed one, a pointer to it.
    uint64_t bytes = 0;
    bool isManaged = false;
    Block* block = nullptr;
    std::string name;
};

/// The device code of a program, as it registers it.
class Modules {
public:
    Modules(const CompiledProgram& program, const ModuleImage& image) : m_program(program), m_image(image) {}

    /// `handle` is NVIDIA's. Without one, the module gets one of ours.
    Module& add(const void* wrapper, void** handle);
    const Module* withHandle(void** handle) const;
    void addKernel(const Module* module, const void* stub, std::string symbol);
    void addVariable(Variable variable);

    /// Takes in the modules that came since the last time. Returns whether there were any.
    bool link(int architecture);
    const std::string& ptx() const { return m_linker.text(); }
    const std::set<std::string>& sourceFiles() const { return m_linker.files(); }
    int architecture() const { return m_architecture; }

    /// These need link(). They return null for an address that was not registered.
    Kernel* kernelAt(const void* stub);
    Variable* variableAt(const void* address);
    static std::string linkedName(const Module& module, const std::string& symbol);
    std::optional<ElementType> elementOf(const Variable& variable) const;
    std::vector<CompiledKernel> describedKernels() const;

    std::deque<Variable> variables;

private:
    void describe(Kernel& kernel) const;

    const CompiledProgram& m_program;
    const ModuleImage& m_image;
    std::deque<Module> m_modules;
    size_t m_linked = 0;
    int m_architecture = 0;
    ptx::Linker m_linker;
    std::unordered_map<const void*, Kernel> m_kernels;
};
} // namespace wb::program
