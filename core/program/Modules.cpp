#include "core/program/Modules.h"

#include "core/program/FatBinary.h"
#include "core/ptx/Parser.h"
#include "core/support/Text.h"

namespace wb::program {
namespace {
std::string nameOf(const std::string& symbol) {
    // Relocatable code puts the name of its file before that of a static variable.
    const size_t mangled = symbol.starts_with("__nv_static_") ? symbol.find("__Z") : std::string::npos;
    return replaced(demangled(mangled != std::string::npos ? symbol.substr(mangled + 1) : symbol),
                    "(anonymous namespace)::", "");
}
} // namespace

Module& Modules::add(const void* wrapper, void** handle) {
    Module& module = m_modules.emplace_back(Module{.wrapper = wrapper});
    module.handle = handle ? handle : reinterpret_cast<void**>(&module);
    return module;
}

const Module* Modules::withHandle(void** handle) const {
    const auto found = std::ranges::find(m_modules, handle, &Module::handle);
    return found != m_modules.end() ? &*found : nullptr;
}

void Modules::addKernel(const Module* module, const void* stub, std::string symbol) {
    if (module)
        m_kernels.try_emplace(stub, Kernel{.module = module, .symbol = std::move(symbol)});
}

void Modules::addVariable(Variable variable) {
    variable.name = nameOf(variable.symbol);
    if (variable.module)
        variables.push_back(std::move(variable));
}

bool Modules::link(int architecture) {
    const bool hasNew = m_linked < m_modules.size();
    for (; m_linked < m_modules.size(); ++m_linked) {
        Module& module = m_modules[m_linked];
        const FatBinaryCode code =
            module.wrapper ? codeIn(module.wrapper, architecture) : FatBinaryCode{.ptx = {m_image.ptx}};
        for (const std::string& part : code.ptx)
            module.renamings.merge(m_linker.add(part, code.isRelocatable));
        m_architecture = std::max(m_architecture, code.architecture);
    }
    return hasNew;
}

std::string Modules::linkedName(const Module& module, const std::string& symbol) {
    const auto renamed = module.renamings.find(symbol);
    return renamed != module.renamings.end() ? renamed->second : symbol;
}

void Modules::describe(Kernel& kernel) const {
    const auto built = std::ranges::find(m_program.kernels, kernel.symbol,
                                         [](const ProgramKernel& known) { return known.compiled.symbol; });
    if (built != m_program.kernels.end())
        kernel.compiled = built->compiled;
    if (kernel.compiled.signature.name.empty())
        kernel.compiled.signature.name = shortFunctionName(demangled(kernel.symbol));
    const std::string symbol = linkedName(*kernel.module, kernel.symbol);
    kernel.compiled.symbol = ptx::readKernelHead(ptx(), symbol, kernel.compiled.resources) ? symbol : "";
    kernel.isDescribed = true;
}

Kernel* Modules::kernelAt(const void* stub) {
    const auto found = m_kernels.find(stub);
    if (found == m_kernels.end())
        return nullptr;
    if (!found->second.isDescribed)
        describe(found->second);
    return &found->second;
}

Variable* Modules::variableAt(const void* address) {
    const auto found = std::ranges::find_if(variables, [&](const Variable& variable) {
        return address &&
               address == (variable.isManaged ? *static_cast<void* const*>(variable.shadow) : variable.shadow);
    });
    return found != variables.end() ? &*found : nullptr;
}

std::optional<ElementType> Modules::elementOf(const Variable& variable) const {
    const auto declared = std::ranges::find(m_program.variables, variable.name, &DeviceVariable::name);
    return declared != m_program.variables.end() ? declared->element : std::nullopt;
}

std::vector<CompiledKernel> Modules::describedKernels() const {
    std::vector<CompiledKernel> described;
    for (const auto& [stub, kernel] : m_kernels)
        if (kernel.isDescribed)
            described.push_back(kernel.compiled);
    return described;
}
} // namespace wb::program
