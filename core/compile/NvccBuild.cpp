#include "core/compile/NvccBuild.h"

#include "core/compile/NvccPhases.h"
#include "core/compile/Overlay.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <fcntl.h>

#include <future>
#include <set>

namespace wb {
namespace {
Command operator+(Command command, const Command& more) {
    command.insert(command.end(), more.begin(), more.end());
    return command;
}

// Lines and the frames of library code are all that we need of debug information.
Command hostFlagsOf(const NvccJob& job) {
    Command flags{"-fPIC", "-g1", "-w", "-pthread", "-fdiagnostics-color=never"};
    if (job.usesOpenMp)
        flags.emplace_back("-fopenmp");
    return flags;
}

Command nvccFor(const NvccJob& job) {
    const std::string& architecture = job.options.architecture;
    const std::string virtualArchitecture = replaced(architecture, "sm_", "compute_");
    return {job.toolkit.nvcc,
            "-ccbin",
            findHostCompiler(),
            "-allow-unsupported-compiler",
            "-Wno-deprecated-gpu-targets",
            "-gencode",
            fmt::format("arch={},code=[{},{}]", virtualArchitecture, architecture, virtualArchitecture),
            "-Xcompiler",
            joined(hostFlagsOf(job), ",")};
}

std::vector<std::string> userFilesIn(std::string_view preprocessed) {
    std::set<std::string> named;
    for (size_t at = preprocessed.find("\n# 1 \""); at != std::string_view::npos;
         at = preprocessed.find("\n# 1 \"", at + 1))
        named.emplace(preprocessed.substr(at + 6, preprocessed.find('"', at + 6) - at - 6));
    std::vector<std::string> files;
    for (const Path file : named)
        if (isUsersSource(file.lexically_normal()))
            files.push_back(file.lexically_normal());
    return files;
}

/// Takes one source file to an object.
class UnitBuilder {
public:
    UnitBuilder(const NvccJob& job, const Source& source, const BuildFolder& folder)
        : m_job(job), m_source(source), m_folder(folder), m_name("warpbench_" + folder.path().filename().string()) {}

    Path object() const { return file(".o"); }
    /// What the linker needs.
    Command parts() const {
        return isCudaSource(m_source) && !m_job.isRelocatable ? Command{object(), file(".data.s")} : Command{object()};
    }

    /// Comes before any thread is started, since it sets the environment.
    Result<> plan() {
        WB_CHECK(writeFile(file(".cu"), {withLineMark({m_source.path, std::string(withoutBom(m_source.text))})}));
        if (!m_job.options.openFiles.empty()) {
            m_overlay = m_folder.path() / "overlay";
            WB_CHECK(buildOverlay(m_overlay, m_job.options.openFiles));
        }
        if (!isCudaSource(m_source))
            return {};
        const Command command = nvccFor(m_job) + Command{"-std=" + m_job.standard,
                                                         "-lineinfo",
                                                         "--extended-lambda",
                                                         "--expt-relaxed-constexpr",
                                                         "-Xptxas",
                                                         "-v",
                                                         m_job.isRelocatable ? "-rdc=true" : "-rdc=false",
                                                         "--keep",
                                                         "--keep-dir",
                                                         m_folder.path(),
                                                         "-c",
                                                         file(".cu"),
                                                         "-o",
                                                         object()};
        WB_TRY(phases, NvccPhases::of(command + m_job.options.flags));
        m_phases = std::move(phases);
        return {};
    }

    Result<NvccBuild::Unit> build() {
        m_unit.output.image.userFiles = {m_source.path};
        WB_TRY(succeeded, isCudaSource(m_source) ? buildCuda() : buildPlain());
        m_unit.output.succeeded = succeeded;
        return m_unit;
    }

private:
    Path file(std::string_view ending) const { return m_folder.path() / (m_name + std::string(ending)); }

    Result<bool> preprocess(Command command, bool namesUserFiles) {
        const Path output = valueOf(command, "-o");
        command.insert(command.end(), {"-iquote", m_overlay.string() + Path(m_source.path).parent_path().string()});
        for (const std::string& define : m_job.options.defines)
            command.push_back("-D" + define);
        for (const std::string& folder : m_job.options.includeFolders)
            command.push_back("-I" + m_overlay.string() + folder);
        if (Path(m_source.path).extension() != ".c" && isCudaSource(m_source))
            command.insert(command.end(), {"-include", resourceFolder() / "host/warpbench_leniency.h"});
        WB_TRY(result, BuildFolder::run(command));
        if (!result.succeeded && namesUserFiles)
            m_unit.hostLog = withoutOverlay(result.output);
        if (!result.succeeded)
            return false;
        WB_TRY(text, readFile(output, limits::textDataBytes));
        if (!m_overlay.empty()) {
            text = withoutOverlay(text);
            WB_CHECK(writeFile(output, {text}));
        }
        for (const std::string& path : namesUserFiles ? userFilesIn(text) : std::vector<std::string>())
            if (path != m_source.path)
                m_unit.output.image.userFiles.push_back(path);
        return true;
    }

    std::string withoutOverlay(const std::string& text) const {
        return m_overlay.empty() ? text : replaced(text, m_overlay.native(), "");
    }

    Result<bool> buildPlain() {
        const bool isC = Path(m_source.path).extension() == ".c";
        Command compiler = Command{findHostCompiler()} + hostFlagsOf(m_job);
        if (!isC)
            compiler.push_back("-std=" + replaced(m_job.standard, "c++", "gnu++"));
        std::ranges::copy_if(m_job.options.flags, std::back_inserter(compiler),
                             [](const std::string& flag) { return flag.starts_with("-O"); });
        Command preprocessor = compiler + Command{"-E", isC ? "-xc" : "-xc++", file(".cu"), "-o", file(".ii")};
        for (const std::string& folder : m_job.toolkit.includeFolders)
            preprocessor.insert(preprocessor.end(), {"-isystem", folder});
        WB_TRY(isPreprocessed, preprocess(preprocessor, true));
        if (!isPreprocessed)
            return false;
        WB_TRY(result, m_folder.runCached("host",
                                          compiler + Command{"-c", isC ? "-xcpp-output" : "-xc++-cpp-output",
                                                             file(".ii"), "-o", object()},
                                          {file(".ii")}));
        m_unit.hostLog = result.succeeded ? "" : result.output;
        return result.succeeded;
    }

    Result<ProcessResult> compileHost() const {
        return m_folder.runCached("host", m_phases.hostCompiler,
                                  {valueOf(m_phases.hostFrontEnd, "--gen_c_file_name"), m_stubs, m_embedded});
    }

    // The stubs come from the device's compiler. Most edits leave them as they were, so the host need not wait for it.
    Result<ProcessResult> startHost() {
        WB_TRY(isPreprocessed, preprocess(m_phases.hostPreprocessor, true));
        if (!isPreprocessed)
            return ProcessResult();
        WB_TRY(frontEnd,
               m_folder.runCached("front-end", m_phases.hostFrontEnd, {valueOf(m_phases.hostPreprocessor, "-o")}));
        if (frontEnd.succeeded && !m_job.isRelocatable && m_job.links && access(m_stubs.c_str(), R_OK) == 0)
            WB_CHECK(compileHost());
        return std::move(frontEnd);
    }

    Result<ProcessResult> compileDevice() {
        WB_TRY(isPreprocessed, preprocess(m_phases.devicePreprocessor, false));
        if (!isPreprocessed)
            return ProcessResult{.output = "error: The source cannot be preprocessed for the device."};
        return m_folder.runCached("device", m_phases.deviceCompiler, {valueOf(m_phases.devicePreprocessor, "-o")});
    }

    Result<ProcessResult> assemble() {
        const Path ptx = valueOf(m_phases.deviceCompiler, "-o");
        const Path cubin = valueOf(m_phases.assembler, "-o");
        m_unit.output.image.ptx = readFile(ptx, limits::textDataBytes).value_or("");
        WB_TRY(assembled, m_folder.runCached("assembler", m_phases.assembler, {ptx}));
        if (!assembled.succeeded)
            return std::move(assembled);
        m_unit.output.image.cubin = readFile(cubin, limits::textDataBytes).value_or("");
        WB_TRY(packed, m_folder.runCached("packer", m_phases.packer, {ptx, cubin}));
        return packed.succeeded ? assembled : packed;
    }

    // Both front ends then read the module's id, and the device code is linked in, not included. So no phase of the
    // host's has to wait for one of the device's.
    Result<> untangle() {
        m_stubs = valueOf(m_phases.deviceCompiler, "--stub_file_name");
        m_embedded = valueOf(m_phases.packer, "--embedded-fatbin");
        std::ranges::replace(m_phases.deviceCompiler, m_stubs.string(), file(".new.cudafe1.stub.c").string());
        for (Command* frontEnd : {&m_phases.hostFrontEnd, &m_phases.deviceCompiler})
            std::erase(*frontEnd, "--gen_module_id_file");
        WB_CHECK(writeFile(valueOf(m_phases.hostFrontEnd, "--module_id_file_name"), {"_", m_name}));
        if (m_job.isRelocatable)
            return {};
        std::ranges::replace(m_phases.packer, "--embedded-fatbin=" + m_embedded.string(),
                             "--embedded-fatbin=" + file(".unused.c").string());
        WB_CHECK(writeFile(
            m_embedded,
            {fmt::format(
                "#include <fatbinary_section.h>\nextern \"C\" const unsigned long long {0}[];\n"
                "static const __fatBinC_Wrapper_t __fatDeviceText = {{FATBINC_MAGIC, FATBINC_VERSION, {0}, 0}};\n",
                m_name)}));
        return writeFile(file(".data.s"), {fmt::format(".section .nv_fatbin, \"a\"\n.align 8\n.globl {0}\n{0}: .incbin "
                                                       "\"{1}\"\n.section .note.GNU-stack, \"\"\n",
                                                       m_name, valueOf(m_phases.packer, "--create"))});
    }

    Result<bool> buildCuda() {
        WB_CHECK(untangle());
        std::string& log = m_unit.output.log;
        auto hostLane = std::async(std::launch::async, [this] { return startHost(); });
        const Result<ProcessResult> device = compileDevice();
        auto deviceLane =
            std::async(std::launch::async, [&] { return device && device->succeeded ? assemble() : ProcessResult(); });
        WB_TRY(host, hostLane.get());
        WB_CHECK(device);
        log = host.output + (host.succeeded ? device->output : "");
        if (!host.succeeded || !device->succeeded)
            return false;
        WB_TRY(stubs, readFile(file(".new.cudafe1.stub.c"), limits::textDataBytes));
        WB_CHECK(writeFile(m_stubs, {replaced(stubs, ".new.cudafe1.", ".cudafe1.")}));
        if (m_job.isRelocatable)
            deviceLane.wait();
        WB_TRY(compiled, m_job.links ? compileHost() : ProcessResult{.succeeded = true});
        WB_TRY(assembled, deviceLane.get());
        log += assembled.output;
        m_unit.hostLog = compiled.succeeded || !assembled.succeeded ? "" : compiled.output;
        return assembled.succeeded && compiled.succeeded;
    }

    const NvccJob& m_job;
    const Source& m_source;
    const BuildFolder& m_folder;
    std::string m_name;
    Path m_overlay;
    Path m_stubs;
    Path m_embedded;
    NvccPhases m_phases;
    NvccBuild::Unit m_unit;
};

// NVIDIA's libraries are left out: the run worker loads those that the device calls for.
Result<> link(const NvccJob& job, const std::vector<UnitBuilder>& builders, const BuildFolder& folder,
              NvccBuild& build) {
    Command parts;
    for (const UnitBuilder& builder : builders)
        parts = parts + builder.parts();
    if (job.isRelocatable) {
        const Path linked = folder.path() / "device-link.o";
        Command command = nvccFor(job) + Command{"-dlink", "-o", linked} + parts;
        for (const std::string& libraries : job.toolkit.libraryFolders)
            command.push_back("-L" + libraries);
        WB_TRY(result, folder.runCached("device-link", command, {parts.begin(), parts.end()}));
        if (!result.succeeded) {
            build.linkLog = result.output;
            return {};
        }
        parts.push_back(linked);
        for (const std::string& libraries : job.toolkit.libraryFolders)
            parts.push_back("-L" + libraries);
        parts.emplace_back("-lcudadevrt");
    }
    WB_TRY(file, SharedBytes::create(0));
    WB_TRY(result,
           BuildFolder::run(Command{findHostCompiler(), "-shared", "-Wl,-Bsymbolic,-z,lazy", "-o", file.path()} +
                            hostFlagsOf(job) + parts));
    if (!result.succeeded) {
        build.linkLog = result.output;
        return {};
    }
    WB_TRY(library, SharedBytes::adopt(fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0)));
    build.library = library;
    return {};
}
} // namespace

bool isCudaSource(const Source& source) {
    return !isOneOf(Path(source.path).extension().native(), ".c .cc .cpp .cxx") || contains(source.text, "<<<") ||
           contains(source.text, "__global__");
}

Result<NvccBuild> buildWithNvcc(const NvccJob& job) {
    std::map<std::string, BuildFolder> folders; // locked in the order of their paths, so two builds cannot deadlock
    for (const Source& source : job.sources)
        folders[source.path];
    for (auto& [path, folder] : folders) {
        WB_TRY(opened, BuildFolder::open(fmt::format("{} {} {}", path, job.options.architecture, job.isRelocatable)));
        folder = opened;
    }
    std::vector<UnitBuilder> builders;
    builders.reserve(job.sources.size());
    for (const Source& source : job.sources)
        WB_CHECK(builders.emplace_back(job, source, folders[source.path]).plan());
    std::vector<std::future<Result<NvccBuild::Unit>>> pending;
    pending.reserve(builders.size());
    for (UnitBuilder& builder : builders)
        pending.push_back(std::async(std::launch::async, &UnitBuilder::build, &builder));
    NvccBuild build;
    for (auto& future : pending) {
        WB_TRY(unit, future.get());
        build.units.push_back(std::move(unit));
    }
    if (job.links &&
        std::ranges::all_of(build.units, [](const NvccBuild::Unit& unit) { return unit.output.succeeded; }))
        WB_CHECK(link(job, builders, folders[job.sources[0].path], build));
    return build;
}
} // namespace wb
