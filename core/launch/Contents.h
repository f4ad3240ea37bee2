#pragma once
#include "core/buffer/BufferFiles.h"
#include "core/device/Texture.h"
#include "core/launch/Expression.h"

#include <map>

namespace wb {
/// What a buffer holds before the launch: "random(0, 9)[rows, cols]", "{1, 2, 3}", "@image.png".
struct Contents {
    enum class Kind { Empty, Zeros, Ones, Iota, Random, Formula, Rings, Checker, Gradient, Clouds, Values, File, Keep };
    Kind kind = Kind::Zeros;
    std::string detail; ///< What stands in the round or curly brackets, or the file's path.
    FileReading reading;
    std::vector<std::string> samplingModes; ///< Of a texture: "linear(wrap(...))" has two.
    std::vector<std::string> extents;

    static Result<Contents> parse(std::string_view text);
    std::string text() const;
    /// With its modes in place of those given.
    Sampling applyTo(Sampling sampling) const;
};

/// Contents with everything worked out.
struct BufferRecipe {
    std::string name;
    ElementType type;
    Contents contents;
    Shape shape;
    bool isConst = false;                ///< The kernel cannot write it.
    std::map<std::string, double> names; ///< The values that a formula or a range uses.
};

/// The modes in which it differs from the default.
std::vector<std::string> modesOf(const Sampling& sampling);

/// The shape that a file or a list of values has by itself.
Result<Shape> ownShapeOf(const Contents& contents, const ElementType& type);
/// Checks the formula or range, and notes the names that it uses in `recipe.names`.
Result<> bindNames(BufferRecipe& recipe, const NameLookup& lookup);
/// The same recipe always gives the same bytes, unless its file has changed.
Result<Buffer> makeBuffer(const BufferRecipe& recipe);
} // namespace wb
