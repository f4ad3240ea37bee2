#include "core/program/Imports.h"

#include "core/program/PausedClocks.h"
#include "core/support/Text.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

namespace wb::program {
namespace {
struct Library {
    /// An assisted library runs on the host, with a few of its calls replaced by ours.
    enum class OnSimulator { Runtime, Imitated, Assisted, Itself, Lacking };

    std::string_view prefix;
    std::string_view stems; ///< Those that it needs come first.
    OnSimulator onSimulator = OnSimulator::Lacking;

    bool needsNoGpu() const { return onSimulator == OnSimulator::Assisted || onSimulator == OnSimulator::Itself; }
};

// A longer prefix stands before a shorter one.
const Library* libraryOf(std::string_view name) {
    using enum Library::OnSimulator;
    static constexpr std::array<Library, 17> libraries{{
        {"cuda", "libcudart", Runtime},
        {"__cuda", "libcudart", Runtime},
        {"cublas", "libcublasLt libcublas", Imitated},
        {"cufft", "libcufft", Imitated},
        {"curand", "libcurand", Assisted},
        {"cusparse", "libnvJitLink libcusparse"},
        {"cusolver", "libcublasLt libcublas libnvJitLink libcusparse libcusolver"},
        {"cudnn", "libcudnn"},
        {"cupti", "libcupti"},
        {"cu", "libcuda", Runtime},
        {"nccl", "libnccl"},
        {"npp",
         "libnppc libnppial libnppicc libnppidei libnppif libnppig libnppim libnppist libnppisu libnppitc libnpps"},
        {"nvjpeg", "libnvjpeg"},
        {"nvml", "libnvidia-ml"},
        {"nvrtc", "libnvrtc", Itself},
        {"nvvm", "libnvvm", Itself},
        {"__nvJitLink", "libnvJitLink", Itself},
    }};
    const auto* found = std::ranges::find_if(libraries, [&](const Library& library) {
        const std::string_view rest = name.substr(std::min(library.prefix.size(), name.size()));
        const bool startsWord = !rest.empty() && (std::isupper(rest[0]) != 0 || library.prefix == "npp");
        return name.starts_with(library.prefix) && startsWord;
    });
    return found != libraries.end() ? found : nullptr;
}

Path ourLibraryFolder() {
    Dl_info info{};
    dladdr(reinterpret_cast<void*>(&ourLibraryFolder), &info);
    return Path(info.dli_fname).parent_path();
}

void* oursNamed(const std::string& name) {
    void* function = dlsym(RTLD_DEFAULT, name.c_str());
    Dl_info info{};
    return function && dladdr(function, &info) != 0 && contains(info.dli_fname, "libwarpbench-") ? function : nullptr;
}

constexpr size_t mostLackingCalls = 512;
std::vector<std::string>& lackingCalls() {
    static std::vector<std::string> names;
    return names;
}

template <size_t index>
void callLacking() {
    Call().needsGpu(index < mostLackingCalls - 1 ? lackingCalls()[index] : "this call");
}

template <size_t... index>
void* standInFor(const std::string& name, std::index_sequence<index...> /*all*/) {
    static constexpr std::array<void (*)(), sizeof...(index)> standIns{&callLacking<index>...};
    lackingCalls().push_back(name);
    return reinterpret_cast<void*>(standIns[std::min(lackingCalls().size(), standIns.size()) - 1]);
}

// Null if the import stays as it is.
void* replacementFor(Runtime& runtime, const std::string& name) {
    const Library* library = libraryOf(name);
    if (!library)
        return runtime.gpu ? pausedClockNamed(name) : nullptr;
    if ((runtime.simulator && library->needsNoGpu()) || oursNamed(name))
        return nullptr;
    if (name.ends_with("_ptsz") || name.ends_with("_ptds"))
        if (void* plain = oursNamed(name.substr(0, name.rfind('_')))) {
            runtime.hasStreamPerThread = true;
            return plain;
        }
    if (runtime.simulator)
        return standInFor(name, std::make_index_sequence<mostLackingCalls>());
    constexpr std::string_view unseenWriters = "Graph Memcpy Memset Surface Launch Ipc External";
    if (library->stems != "libcudart" ||
        std::ranges::any_of(split(unseenWriters, ' '), [&](std::string_view word) { return contains(name, word); }))
        runtime.memory.seesEveryWrite = false;
    return nullptr;
}

void redirectIn(Runtime& runtime, const link_map& object) {
    std::map<int64_t, uint64_t> tags;
    for (const ElfW(Dyn)* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry)
        tags[entry->d_tag] = entry->d_un.d_val;
    const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(tags[DT_SYMTAB]);
    const auto* names = reinterpret_cast<const char*>(tags[DT_STRTAB]);
    for (const auto& [table, bytes] : {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)})
        for (const ElfW(Rela) & relocation :
             std::span(reinterpret_cast<const ElfW(Rela)*>(tags[table]), tags[bytes] / sizeof(ElfW(Rela)))) {
            const ElfW(Sym)& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
            void* replacement = symbol.st_name != 0 && symbol.st_shndx == SHN_UNDEF
                                    ? replacementFor(runtime, names + symbol.st_name)
                                    : nullptr;
            const uintptr_t slot = object.l_addr + relocation.r_offset;
            if (replacement && mprotect(reinterpret_cast<void*>(slot / 4096 * 4096), 4096, PROT_READ | PROT_WRITE) == 0)
                *reinterpret_cast<void**>(slot) = replacement;
        }
}

// Of a binary, that is itself and the libraries of its own project.
bool isProgramsOwn(const CompiledProgram& program, std::string_view path) {
    if (program.library)
        return path == program.library.path();
    const std::string name = Path(path).filename();
    const bool isOthers = std::ranges::any_of(split("libwarpbench- libcu libnv libnpp libnccl linux-vdso", ' '),
                                              [&](std::string_view prefix) { return name.starts_with(prefix); });
    return !isOthers && !path.starts_with("/lib") && !path.starts_with("/usr/lib") &&
           !path.starts_with(ourLibraryFolder().parent_path().native());
}
} // namespace

std::vector<Path> simulatorLibrariesFor(const CompiledProgram& program) {
    std::vector<Path> libraries{ourLibraryFolder() / "libwarpbench-simulated.so"};
    const auto isImitated = [](const std::string& name) {
        const Library* library = libraryOf(name);
        return library && (library->onSimulator == Library::OnSimulator::Imitated ||
                           library->onSimulator == Library::OnSimulator::Assisted);
    };
    if (std::ranges::any_of(program.imports, isImitated))
        libraries.push_back(ourLibraryFolder() / "libwarpbench-libraries.so");
    return libraries;
}

Result<> loadLibrariesFor(Runtime& runtime) {
    const CompiledProgram& program = runtime.request.program;
    if (runtime.simulator)
        for (const Path& library : simulatorLibrariesFor(program))
            if (!dlopen(library.c_str(), RTLD_LAZY | RTLD_GLOBAL))
                return fail(ErrorCode::Unavailable, "A part of Warpbench does not load: {}.", dlerror());
    std::set<const Library*> loaded;
    for (const std::string& name : program.imports) {
        const Library* library = libraryOf(name);
        if (!library || (runtime.simulator && !library->needsNoGpu()) || !loaded.insert(library).second)
            continue;
        for (const std::string_view stem : split(library->stems, ' '))
            loadNvidiaLibrary(program, stem);
        if (!dlsym(RTLD_DEFAULT, name.c_str()))
            return fail(ErrorCode::Unavailable, "The program calls {}, and no {} that has it is installed.", name,
                        split(library->stems, ' ').back());
    }
    return {};
}

std::optional<std::string> undefinedImportOf(const CompiledProgram& program) {
    void* library = dlopen(program.library.path().c_str(), RTLD_LAZY | RTLD_NOLOAD);
    for (const std::string& name : program.imports)
        if (!libraryOf(name) && !dlsym(RTLD_DEFAULT, name.c_str()) && !dlsym(library, name.c_str()))
            return name;
    return std::nullopt;
}

void redirectImports(Runtime& runtime) {
    link_map* first = nullptr;
    dlinfo(dlopen(nullptr, RTLD_LAZY), RTLD_DI_LINKMAP, &first);
    for (const link_map* object = first; object; object = object->l_next)
        if (isProgramsOwn(runtime.request.program, object->l_name))
            redirectIn(runtime, *object);
}
} // namespace wb::program
