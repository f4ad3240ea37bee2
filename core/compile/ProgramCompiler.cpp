// The part of the Compiler that builds whole programs.
#include "core/compile/Compiler.h"
#include "core/compile/CompilerLog.h"
#include "core/compile/DeviceCompilation.h"
#include "core/source/Kernels.h"
#include "core/support/Text.h"

namespace wb {
namespace {
// "void sum<float, 8>(float*, int)" is the kernel "sum<float, 8>" with the parameters "(float*, int)".
struct StubName {
    std::string kernel;
    std::string parameters;

    /// The symbol of an extern "C" kernel tells no parameters.
    int arity() const {
        return parameters.size() <= 2
                   ? 0
                   : int(splitOutsideBrackets(parameters.substr(1, parameters.size() - 2), ',').size());
    }

    explicit StubName(std::string_view symbol) {
        symbol.remove_prefix(symbol.starts_with("void ") ? 5 : 0);
        size_t open = symbol.size();
        for (int depth = 0;
             symbol.ends_with(')') && open > 0 &&
             (depth += int(symbol[open - 1] == ')') - int(symbol[open - 1] == '('), --open, depth > 0);) {
        }
        kernel = symbol.substr(0, open);
        parameters = symbol.substr(open);
    }

    std::string stem() const { return kernel.substr(0, kernel.find('<')); }
};

struct Stub {
    KernelChoice choice;
    const HostSymbol* symbol = nullptr;
};

// Only the host's compiler knows which instantiations of a template kernel the program launches.
std::vector<Stub> stubsIn(const HostBuild& host, const Translation& translation) {
    const std::vector<KernelChoice> kernels = choicesOf(translation);
    std::vector<Stub> stubs;
    for (const HostSymbol& symbol : host.symbols) {
        const StubName name(symbol.name);
        std::vector<KernelChoice> namesakes;
        std::ranges::copy_if(kernels, std::back_inserter(namesakes), [&](const KernelChoice& kernel) {
            return kernel.isTemplate == contains(name.kernel, "<") &&
                   qualifiedNameOf(kernel.declaration) == name.stem();
        });
        if (namesakes.empty() || (namesakes[0].isTemplate && !name.kernel.ends_with('>')))
            continue;
        const int arity = name.arity();
        const auto fitting = std::ranges::find_if(namesakes, [&](const KernelChoice& kernel) {
            return clang_Cursor_getNumArguments(kernel.declaration) == arity;
        });
        KernelChoice choice = fitting != namesakes.end() ? *fitting : namesakes[0];
        if (choice.isTemplate || namesakes.size() > 1) {
            choice.name = choice.isTemplate ? name.kernel : name.kernel + name.parameters;
            choice.expression = choice.isTemplate && namesakes.size() == 1
                                    ? "&" + name.kernel
                                    : fmt::format("static_cast<void (*){}>(&{})", name.parameters, name.kernel);
            choice.needsProbe = true;
        }
        stubs.push_back({choice, &symbol});
    }
    return stubs;
}

std::vector<std::string> expressionsOf(const std::vector<Stub>& stubs, const std::vector<DeviceVariable>& variables) {
    std::vector<std::string> expressions;
    expressions.reserve(stubs.size() + variables.size());
    for (const Stub& stub : stubs)
        expressions.push_back(stub.choice.expression);
    for (const DeviceVariable& variable : variables)
        expressions.push_back("&" + variable.name);
    std::ranges::sort(expressions);
    return expressions;
}
} // namespace

void Compiler::startHost(const HostHalf& half, CompileOptions options, const Nvrtc& nvrtc) {
    const int cudaVersion = nvrtc.version();
    // Only its own folder: given NVIDIA's runtime headers too, it would include them beside ours.
    for (const std::string& folder : nvrtc.toolkit().includeFolders)
        if (std::error_code ignored; half.usesLibcudacxx && std::filesystem::exists(folder + "/cuda/std", ignored))
            options.includeFolders.push_back(folder);
    options.architecture.clear();
    options.driverVersion = options.toolkitVersion = 0;
    auto& latest = m_latestHost;
    if (half.hasSameCode(latest.half) && options == latest.options && cudaVersion == latest.cudaVersion &&
        (latest.pending.valid() || latest.build.library))
        return;
    latest = {half, options, cudaVersion, std::async(std::launch::async, buildHost, half, options, cudaVersion),
              std::move(latest.build)};
}

void Compiler::startHostEarly(const Source& source, const CompileOptions& options) {
    const auto translation = Translation::parse(source, options);
    if (const auto nvrtc = Nvrtc::choose(options); nvrtc && translation && outlineOf(**translation).hasMain)
        startHost(hostHalfOf(**translation), options, **nvrtc);
}

void Compiler::compileProgram(const CompileRequest& request, const ParsedSource& source, const Nvrtc& nvrtc,
                              Compilation& compilation) {
    const Translation& translation = source.translation;
    DeviceCompilation device(m_builds, nvrtc, request, source);
    const HostHalf hostHalf = hostHalfOf(translation);
    std::vector<DeviceVariable> variables = deviceVariablesOf(translation);
    startHost(hostHalf, request.options, nvrtc);
    if (m_latestHost.pending.valid()) {
        // Meanwhile, the device half is built for the kernels that are likely to be wanted. If they are, it is done.
        std::vector<Stub> likely =
            m_latestHost.build.library ? stubsIn(m_latestHost.build, translation) : std::vector<Stub>();
        if (likely.empty())
            for (const KernelChoice& kernel : choicesOf(translation))
                likely.push_back({kernel});
        if (std::ranges::all_of(likely, [](const Stub& stub) { return stub.symbol || !stub.choice.isTemplate; })) {
            const std::vector<std::string> expressions = expressionsOf(likely, variables);
            device.prepare(expressions);
        }
        m_latestHost.build = m_latestHost.pending.get();
    }
    const HostBuild& host = m_latestHost.build;
    std::vector<Stub> stubs = stubsIn(host, translation);
    if (const auto lambda = std::ranges::find_if(stubs,
                                                 [](const Stub& stub) {
                                                     return contains(stub.choice.name, "{lambda") ||
                                                            contains(stub.choice.name, "main::");
                                                 });
        lambda != stubs.end()) {
        compilation.findings.push_back(
            {.id = FindingId::LocalTypeInLaunch,
             .location = translation.locationOf(lambda->choice.declaration),
             .message = "This kernel is launched with a lambda, or with a type that is declared inside a function."});
        return;
    }

    const std::vector<std::string> expressions = expressionsOf(stubs, variables);
    const NvrtcOutput output = device.compileAll(expressions, compilation.findings);
    compilation.image = output.image;
    for (const Finding& finding : host.findings) // both compilers see a slip in the code that they share
        if (std::ranges::none_of(compilation.findings, [&](const Finding& known) {
                return known.severity == Severity::Error &&
                       (known.topic == "unclosed-brace" || std::abs(known.location.line - finding.location.line) <= 1);
            }))
            compilation.findings.push_back(finding);
    if (!output.succeeded || !host.library)
        return;

    const auto symbolOf = [&](const std::string& expression) {
        return output.symbols[size_t(std::ranges::find(expressions, expression) - expressions.begin())];
    };
    CompiledProgram program{host.library, {}, {}, hostHalf.calls};
    for (const Stub& stub : stubs) {
        const std::string symbol = symbolOf(stub.choice.expression);
        // Without a signature it still runs; only its buffers go without their types.
        const Words used = reachOf(source, source.chunkOf(stub.choice.declaration), {}).words;
        const Signature signature = signatureOf(translation, stub.choice, used, request.source, request.options, false)
                                        .value_or(Signature{stub.choice.name});
        program.kernels.push_back(
            {{signature, symbol, resourcesOf(output, symbol)}, stub.symbol->offset, stub.symbol->bytes});
    }
    for (DeviceVariable& variable : variables)
        if (const auto shadow = std::ranges::find(host.symbols, variable.name, &HostSymbol::name);
            shadow != host.symbols.end()) {
            variable.symbol = symbolOf("&" + variable.name);
            variable.shadowOffset = shadow->offset;
            variable.bytes = shadow->bytes;
            program.variables.push_back(variable);
        }
    compilation.program = std::move(program);
}
} // namespace wb
