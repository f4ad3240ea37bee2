#include "core/compile/Nvrtc.h"

#include "core/device/DeviceInfo.h"
#include "core/support/SharedLibrary.h"
#include "core/support/Text.h"

#include <re2/re2.h>

namespace wb {
// Declared here, since one build loads any version.
struct Nvrtc::Functions {
    int (*version)(int*, int*);
    int (*architectureCount)(int*);
    int (*architectures)(int*);
    int (*create)(void**, const char*, const char*, int, const char* const*, const char* const*);
    int (*destroy)(void**);
    int (*addName)(void*, const char*);
    int (*loweredName)(void*, const char*, const char**);
    int (*compile)(void*, int, const char* const*);
    struct Product {
        int (*size)(void*, size_t*);
        int (*copy)(void*, char*);

        std::string of(void* program) const {
            size_t bytes = 0;
            size(program, &bytes);
            std::string content(bytes, '\0');
            return bytes > 0 && copy(program, content.data()) == 0 ? content : "";
        }
    } log, ptx, cubin;
};

namespace {
constexpr auto mainName = "warpbench.cu";
constexpr int firstWithMinimal = 12040;
constexpr int firstWithPrecompiledHeaders = 12080;

std::vector<const char*> pointersTo(const std::vector<std::string>& strings) {
    std::vector<const char*> pointers(strings.size());
    std::ranges::transform(strings, pointers.begin(), &std::string::c_str);
    return pointers;
}

// Those are all that --minimal leaves out, and declaring them is a sixth of a small compilation.
bool mayUseRuntimeOrTextures(const std::vector<Source>& files, const CompileOptions& options) {
    static const RE2 signs(R"((?i)cuda|\btex|\bsurf|<<<|##|include\s*<)", RE2::Latin1);
    return RE2::PartialMatch(joined(options.defines, " ") + joined(options.flags, " "), signs) ||
           std::ranges::any_of(files, [](const Source& file) { return RE2::PartialMatch(file.text, signs); });
}

std::string untilNul(std::string text) {
    text.resize(std::min(text.find('\0'), text.size()));
    return text;
}

} // namespace

std::string withLineMark(const Source& file) {
    return fmt::format("#line 1 \"{}\"\n{}\n", replaced(replaced(file.path, "\\", "\\\\"), "\"", "\\\""), file.text);
}

Result<const Nvrtc*> Nvrtc::load(const Toolkit& toolkit) {
    static std::map<std::string, Nvrtc> loaded;
    if (const auto known = loaded.find(toolkit.library); known != loaded.end())
        return &known->second;
    WB_TRY(library, SharedLibrary::open(toolkit.library));
    auto call = std::make_shared<Functions>();
    library.bind(call->version, "nvrtcVersion");
    library.bind(call->architectureCount, "nvrtcGetNumSupportedArchs");
    library.bind(call->architectures, "nvrtcGetSupportedArchs");
    library.bind(call->create, "nvrtcCreateProgram");
    library.bind(call->destroy, "nvrtcDestroyProgram");
    library.bind(call->addName, "nvrtcAddNameExpression");
    library.bind(call->loweredName, "nvrtcGetLoweredName");
    library.bind(call->compile, "nvrtcCompileProgram");
    library.bind(call->log.size, "nvrtcGetProgramLogSize");
    library.bind(call->log.copy, "nvrtcGetProgramLog");
    library.bind(call->ptx.size, "nvrtcGetPTXSize");
    library.bind(call->ptx.copy, "nvrtcGetPTX");
    library.bind(call->cubin.size, "nvrtcGetCUBINSize");
    library.bind(call->cubin.copy, "nvrtcGetCUBIN");
    WB_CHECK(library.complete());

    Nvrtc nvrtc;
    int major = 0;
    int minor = 0;
    int count = 0;
    if (call->version(&major, &minor) != 0 || call->architectureCount(&count) != 0 || count < 1)
        return fail(ErrorCode::Unavailable, "it does not answer");
    nvrtc.m_architectures.resize(size_t(count));
    call->architectures(nvrtc.m_architectures.data());
    nvrtc.m_version = major * 1000 + minor * 10;
    nvrtc.m_toolkit = toolkit;
    nvrtc.m_functions = call;
    // NVRTC opens its other half by name, and would not find it in a folder that the loader does not know.
    std::ignore = SharedLibrary::open(Path(toolkit.library).parent_path() /
                                      fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
    return &(loaded[toolkit.library] = nvrtc);
}

std::string Nvrtc::objectionTo(const CompileOptions& options) const {
    if (options.driverVersion != 0 && m_version / 1000 > options.driverVersion / 1000)
        return fmt::format("NVRTC {} needs a newer driver than this one, which is for CUDA {}",
                           formatCudaVersion(m_version), formatCudaVersion(options.driverVersion));
    if (std::ranges::count(m_architectures, architectureNumber(options.architecture)) == 0)
        return fmt::format("NVRTC {} has no {}; it knows sm_{}", formatCudaVersion(m_version), options.architecture,
                           fmt::join(m_architectures, ", sm_"));
    return {};
}

Result<const Nvrtc*> Nvrtc::choose(const CompileOptions& options, bool needsNvcc) {
    static std::vector<Toolkit> toolkits;
    std::vector<std::string> objections;
    for (const bool searchAgain : {false, true}) { // one may have been fetched since
        if (searchAgain)
            toolkits = findToolkits();
        objections.clear();
        for (const Toolkit& toolkit : toolkits) {
            if (needsNvcc && toolkit.nvcc.empty())
                continue;
            const auto nvrtc = load(toolkit);
            objections.push_back(nvrtc ? (*nvrtc)->objectionTo(options)
                                       : fmt::format("{} does not load: {}", toolkit.library, nvrtc.error().message));
            if (objections.back().empty())
                return *nvrtc;
        }
    }
    return fail(ErrorCode::Unavailable, "{}.", objections.empty() ? "No NVRTC was found" : joined(objections, ". "));
}

std::vector<std::string> Nvrtc::flagsFor(const CompileOptions& options) const {
    std::vector<std::string> flags{"-arch=" + options.architecture, "-lineinfo", "--device-int128",
                                   "--ptxas-options=-v", "-I" + (resourceFolder() / "include").string()};
    if (m_version >= 12090) // a hit in NVRTC's disk cache would drop the report on registers
        flags.emplace_back("--no-cache");
    if (std::ranges::none_of(options.flags, [](const std::string& flag) { return contains(flag, "std="); }))
        flags.emplace_back("-std=c++20");
    for (const std::string& define : options.defines)
        flags.push_back("-D" + define);
    for (const std::string& folder : options.includeFolders)
        flags.push_back("-I" + folder);
    for (const std::string& folder : m_toolkit.includeFolders)
        if (m_toolkit.headerVersion / 1000 == m_toolkit.major)
            flags.push_back("-I" + folder);
    std::ranges::remove_copy_if(options.flags, std::back_inserter(flags), isOnlyForNvcc);
    return flags;
}

NvrtcOutput Nvrtc::compile(const std::vector<Source>& files, const std::vector<std::string>& nameExpressions,
                           const CompileOptions& options, const std::optional<std::string>& preamble) const {
    const std::string prelude = "#include <warpbench_prelude.h>\n";
    std::vector<std::string> flags = flagsFor(options);
    if (m_version >= firstWithMinimal && !mayUseRuntimeOrTextures(files, options))
        flags.emplace_back("--minimal");
    if (preamble && m_version >= firstWithPrecompiledHeaders && !environment("TMPDIR").empty()) {
        NvrtcOutput output =
            compileWithHeader(prelude + *preamble + "#pragma nv_hdrstop\n", files, nameExpressions, flags);
        // Trouble within the preamble, such as a missing header or a full disk, is told properly only without it.
        if (!contains(output.log, "catastrophic error") && !contains(output.log, mainName))
            return output;
    }
    return compileAfter(prelude, files, nameExpressions, flags);
}

NvrtcOutput Nvrtc::compileWithHeader(const std::string& head, const std::vector<Source>& files,
                                     const std::vector<std::string>& nameExpressions,
                                     const std::vector<std::string>& flags) const {
    const std::string headerKey = head + joined(flags, " ");
    std::vector<std::string> allFlags = flags;
    // That warning says that the #line after the preamble ends the header, as intended.
    allFlags.insert(allFlags.end(), {"--pch-messages=false", "--diag-suppress=20283", m_headers.flagFor(headerKey)});
    NvrtcOutput output = compileAfter(head, files, nameExpressions, allFlags);
    m_headers.adopt(headerKey);
    return output;
}

NvrtcOutput Nvrtc::compileAfter(const std::string& head, const std::vector<Source>& files,
                                const std::vector<std::string>& nameExpressions,
                                const std::vector<std::string>& flags) const {
    const Functions& call = *m_functions;
    NvrtcOutput output;
    std::vector<std::string> texts;
    for (const Source& file : files) {
        output.image.userFiles.push_back(file.path);
        texts.push_back(withLineMark(file));
    }
    const std::string main = head + texts[0];
    void* program = nullptr;
    if (call.create(&program, main.c_str(), mainName, int(files.size()), pointersTo(texts).data(),
                    pointersTo(output.image.userFiles).data()) != 0) {
        output.log = "nvrtc: error: it could not start";
        return output;
    }
    for (const std::string& expression : nameExpressions)
        call.addName(program, expression.c_str());
    output.succeeded = call.compile(program, int(flags.size()), pointersTo(flags).data()) == 0;
    output.log = call.log.of(program);
    std::erase(output.log, '\0'); // one stands between the messages of ptxas and its errors
    output.image.ptx = untilNul(call.ptx.of(program));
    if (output.succeeded) {
        output.image.cubin = call.cubin.of(program);
        for (const std::string& expression : nameExpressions) {
            const char* symbol = nullptr;
            output.symbols.emplace_back(call.loweredName(program, expression.c_str(), &symbol) == 0 ? symbol : "");
        }
    }
    call.destroy(&program);
    return output;
}
} // namespace wb
