#pragma once
#include "core/buffer/Buffer.h"
#include "core/explain/Finding.h"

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
    int driverVersion = 0; ///< 13000 for CUDA 13.0; 0 if no driver has to load the code.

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

    bool operator==(const Argument&) const = default;
};

/// Bits that say which built-in indices a value depends on.
namespace depends {
constexpr uint32_t thread(size_t axis) {
    return 1U << axis;
}
constexpr uint32_t block(size_t axis) {
    return 8U << axis;
}
constexpr uint32_t anyThread = 7;
constexpr uint32_t anyBlock = 56;
constexpr uint32_t perWarp = 64; ///< Divided by the warp size.
} // namespace depends

/// What a kernel's text suggests about how it wants to be launched.
struct KernelHints {
    struct Bound {
        std::string limit;      ///< A scalar argument or a constant that something is compared with.
        uint32_t dependsOn = 0; ///< Of that something.
    };
    uint32_t indicesUsed = 0;
    std::vector<Bound> bounds;
    std::map<std::string, std::string> rowLengths; ///< By buffer: the scalar that its index is multiplied by.
    std::vector<std::string> multipliers;          ///< Scalars that multiply an index anywhere.
    std::vector<std::string> atomicTargets;
    std::vector<std::string> indexBuffers;   ///< Their values end up in another subscript.
    std::vector<Shape> sharedArrays;         ///< Those that threads index by their own position.
    std::map<std::string, double> constants; ///< Macros, constants and template arguments that the kernel uses.
    std::array<std::string, 3> tileSizes;    ///< The constant that blockIdx is multiplied by, on each axis.
    std::vector<Argument> sharedVariables;   ///< Those whose type is known, for showing them.
    bool hasDynamicShared = false;
    Shape launchedBlock; ///< From a <<<...>>> in the file, if it is constant.
    Shape launchedGrid;
    std::map<std::string, double> launchedScalars;

    /// The limit that the position on a grid axis is checked against, or null. An argument beats a constant.
    const Bound* boundOf(size_t axis) const {
        const Bound* best = nullptr;
        for (const Bound& bound : bounds)
            if ((bound.dependsOn & depends::anyBlock) == depends::block(axis) &&
                (!best || (constants.contains(best->limit) && !constants.contains(bound.limit))))
                best = &bound;
        return best;
    }
};

struct Signature {
    std::string name; ///< With its template arguments, as --kernel takes it.
    Location location;
    std::vector<Argument> arguments;
    std::vector<uint32_t> parameterBytes;
    KernelHints hints;
};

/// A call of the CUDA runtime in host code.
struct CallSite {
    Location location;
    bool dropsResult = false;
    std::string variable;               ///< Of an allocation: where the pointer goes,
    std::optional<ElementType> element; ///< and what it points to.
};

struct DeviceVariable {
    std::string name;
    std::optional<ElementType> element;
    bool isManaged = false;
    std::string symbol;
    uint64_t shadowOffset = 0; ///< Of the host half's variable of the same name, within its shared object.
    uint64_t bytes = 0;
};

/// Stands for the whole program wherever a kernel is named.
constexpr const char* wholeProgram = "main()";

struct Outline {
    std::vector<std::string> kernels; ///< Templates appear with likely arguments.
    bool hasMain = false;
};
} // namespace wb
