#pragma once
#include "core/device/Texture.h"
#include "core/source/KernelHints.h"
#include "core/source/LaunchSite.h"

namespace wb {
struct Source {
    std::string path; ///< Absolute. The file need not exist; local includes are looked for beside it.
    std::string text;

    bool operator==(const Source&) const = default;
};

struct CompileOptions {
    std::string architecture; ///< "sm_90"
    std::vector<std::string> defines;
    std::vector<std::string> includeFolders;
    std::vector<std::string> flags;
    int driverVersion = 0;         ///< 13000 for CUDA 13.0; 0 if no driver has to load the code.
    int toolkitVersion = 13000;    ///< For the macros that libclang sees. The compile worker sets it.
    std::vector<Source> openFiles; ///< Headers whose text is not that on the disk.

    bool operator==(const CompileOptions&) const = default;
};

/// One thing that a launch must give a value. A struct parameter makes one for each field: "matrix.width".
struct Argument {
    enum class Kind { Scalar, Buffer, Variable };
    std::string name;
    Kind kind = Kind::Scalar;
    std::string declaration; ///< Its type as the user would write it.
    ElementType element;
    bool isConst = false; ///< A pointer to const, or a __constant__ variable.
    Shape innerShape;     ///< The extents that its type fixes: [16] for float (*)[16], all of them for a variable.
    uint32_t parameter = 0;
    uint32_t offset = 0;
    bool hasInitializer = false;
    std::string symbol; ///< A variable's name in the compiled code.
    /// A PyTorch accessor is a buffer with this many axes. Its extents and strides follow the pointer.
    uint32_t rank = 0;
    uint32_t extentBytes = 0;
    bool isRestricted = false;
    std::optional<TextureView> texture; ///< Then the parameter is a handle, and the buffer has the texels.

    bool operator==(const Argument&) const = default;
};

/// A template parameter of the kernel, or a macro that the source leaves undefined. It is set like an argument, but
/// before compiling.
struct Constant {
    std::string name;
    std::string declaration;
    std::string text;
    std::string reason;      ///< Empty if the user gave it.
    bool isInvented = false; ///< A number that nothing in the source states.

    bool operator==(const Constant&) const = default;
};

struct Signature {
    std::string name; ///< As --kernel takes it.
    Location location;
    std::vector<Argument> arguments;
    std::vector<uint32_t> parameterBytes;
    std::vector<Constant> constants;
    std::vector<Argument> sharedVariables; ///< Those whose type is known, for showing them.
    KernelHints hints;
    std::optional<LaunchSite> site;
};

/// A call of the CUDA runtime in host code.
struct CallSite {
    Location location;
    std::string function;
    bool dropsResult = false;
    std::string variable;               ///< Of an allocation: where the pointer goes,
    std::optional<ElementType> element; ///< and what it points to.
};

struct DeviceVariable {
    std::string name;
    std::optional<ElementType> element;
    std::string symbol;
    uint64_t shadowOffset = 0; ///< Of the host half's variable of the same name, within its shared object.
    uint64_t bytes = 0;
};

/// These options make a program take the full route. NVRTC never gets them.
inline bool isOnlyForNvcc(const std::string& flag) {
    const std::string_view name = std::string_view(flag).substr(flag.find_first_not_of('-'));
    return name.starts_with('O') || name.starts_with("default-stream") || name.starts_with("rdc");
}

/// Stands for the whole program wherever a kernel is named.
constexpr const char* wholeProgram = "main()";

struct Outline {
    std::vector<std::string> kernels;
    bool hasMain = false;
};
} // namespace wb
