#include "core/program/Nvidia.h"

#include "core/program/Runtime.h"

#include <dlfcn.h>

namespace wb::program {
void* loadNvidiaLibrary(const CompiledProgram& program, std::string_view stem) {
    std::vector<std::string> candidates;
    for (const Path folder : program.libraryFolders)
        for (const Path& library : filesMatching(folder, fmt::format("{}.so.{{[0-9],[0-9][0-9]}}", stem)))
            candidates.push_back(library);
    candidates.push_back(fmt::format("{}.so.{}", stem, stem == "libcudart" ? program.cudaVersion / 1000 : 1));
    candidates.push_back(fmt::format("{}.so", stem));
    for (const std::string& candidate : candidates)
        if (void* library = dlopen(candidate.c_str(), RTLD_LAZY | RTLD_GLOBAL))
            return library;
    return nullptr;
}

void* nvidiasFunction(const char* name) {
    static void* const library = loadNvidiaLibrary(Runtime::instance().request.program, "libcudart");
    return library ? dlsym(library, name) : nullptr;
}
} // namespace wb::program
