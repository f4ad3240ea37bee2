#pragma once
#include "core/device/LaunchRules.h"
#include "core/launch/Contents.h"
#include "core/launch/LaunchSpec.h"
#include "core/source/Outline.h"

#include <set>

namespace wb {
/// A launch in numbers.
struct Launch {
    Geometry geometry;
    std::map<std::string, Exact> scalars;
    std::vector<BufferRecipe> buffers;         ///< In the order of the signature.
    std::map<std::string, std::string> errors; ///< By field key. With any, the rest is incomplete.
};

/// Works out a launch's expressions. They may use each other in any order: the scalars, block.x, grid.y, the kernel's
/// constants, and a buffer's .size, .width, .height, .depth, .size0, .size1 and so on.
class Evaluation {
public:
    /// Relative paths start at `folder`. The arguments must outlive it.
    Evaluation(const Signature& signature, const LaunchSpec& spec, Path folder)
        : m_signature(signature), m_spec(spec), m_folder(std::move(folder)) {}

    Launch launch();
    Result<Exact> value(std::string_view expression);
    Result<Shape> shapeOf(const Argument& buffer);
    /// Of field::grid or field::block.
    Result<Dim3> extent(const std::string& key);

private:
    Result<double> lookUp(const std::string& name);
    Result<Exact> scalar(const Argument& argument);
    Result<uint64_t> wholeNumber(std::string_view expression, uint64_t most);
    Result<Contents> contentsOf(const Argument& buffer) const;
    Result<BufferRecipe> recipeOf(const Argument& buffer);
    template <typename T, typename Compute>
    Result<T> once(std::map<std::string, Result<T>>& known, const std::string& key, Compute compute);

    const Signature& m_signature;
    const LaunchSpec& m_spec;
    Path m_folder;
    std::map<std::string, Result<Exact>> m_scalars;
    std::map<std::string, Result<Shape>> m_shapes;
    std::map<std::string, Result<Dim3>> m_extents;
};

/// The bytes of each parameter, with the buffers' addresses still zero.
std::vector<std::vector<std::byte>> packParameters(const Signature& signature, const Launch& launch);
} // namespace wb
