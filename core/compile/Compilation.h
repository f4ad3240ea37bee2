#pragma once
#include "core/compile/Toolkits.h"
#include "core/device/KernelImage.h"
#include "core/source/Outline.h"

namespace wb {
struct CompileRequest {
    Source source;
    CompileOptions options;
    std::string kernel;            ///< If it is empty, a file with a main() is built as a program.
    bool kernelIsOptional = false; ///< If there is no such kernel, take the first and say nothing.
    bool checksAll = false;        ///< Instantiate every template kernel, since only that shows its errors.
    bool expectsMore = false;      ///< Then precompiling the library headers pays.
    std::map<std::string, std::string> settings; ///< The launch's short fields, among which the constants may be.
    bool repairs = false;                        ///< Put back asterisks that a forum ate, if it then compiles.
    std::vector<Source> moreSources;             ///< The other files of a program.
    std::string executable;                      ///< If it is given, it is only looked at, and there is no source.
};

struct CompiledKernel {
    Signature signature;
    std::string symbol;
    KernelResources resources;
};

struct ProgramKernel {
    CompiledKernel compiled;
    uint64_t stubOffset = 0; ///< On the quick route: where its stub lies in the shared object.
    uint64_t stubBytes = 0;
};

struct CompiledProgram {
    enum class Route { Quick, Nvcc, Binary };
    Route route = Route::Quick;
    SharedBytes library;                     ///< What we built, as a shared object,
    std::string executable;                  ///< or else the user's own binary.
    std::vector<std::string> imports;        ///< The symbols that it needs from elsewhere.
    std::vector<std::string> libraryFolders; ///< The toolkit's.
    int cudaVersion = 0;
    int architecture = 0;
    /// What the sources tell, as far as they could be read.
    std::vector<ProgramKernel> kernels;
    std::vector<DeviceVariable> variables;
    std::vector<CallSite> calls;
};

struct Compilation {
    Outline outline;
    Findings findings;
    std::optional<CompiledKernel> kernel; ///< Absent after errors, and if the file has no kernel.
    std::optional<Finding> whyNoKernel;   ///< Why there is nothing to launch, though the code compiles.
    ModuleImage image;
    int nvrtcVersion = 0;
    bool isProgram = false;
    std::optional<CompiledProgram> program; ///< Absent after errors.
};

/// A toolkit, and what loading it showed.
struct ToolkitReport {
    Toolkit toolkit;
    int version = 0;
    std::vector<int> architectures;
    std::string objection; ///< Why it cannot serve, or "".
};

/// A place in a text, for the editor's questions.
struct AssistRequest {
    enum class Kind { Complete, Describe };
    Kind kind = Kind::Describe;
    Source source;
    CompileOptions options;
    int line = 0;
    int column = 0;
};

struct Assistance {
    std::vector<std::string> completions;
    std::vector<std::string> signatures; ///< Of the name at the place: its declarations.
    std::string comment;
    Location definition;
};
} // namespace wb
