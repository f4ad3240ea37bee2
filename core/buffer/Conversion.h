#pragma once
#include "core/buffer/Buffer.h"

namespace wb {
enum class Loss {
    Refuse, ///< Floats may be rounded, but no value may overflow, vanish or lose its fraction, and no integer change.
    Allow,  ///< Clamp and truncate, as a cast on the GPU would.
};

Result<> storeConverted(Scalar scalar, std::byte* at, Exact value, bool wasInteger, Loss loss);
/// The shape that `scalars` make as elements with `fields` fields. A last axis of that length becomes the fields.
Result<Shape> groupedShape(Shape scalars, size_t fields);
/// The same values as elements of `type`. Shares the bytes if they need no change.
Result<Buffer> converted(const Buffer& source, const ElementType& type, Loss loss);
/// A buffer of `type` from its scalars in order.
Result<Buffer> bufferOfValues(std::span<const Exact> values, const Shape& scalarShape, const ElementType& type,
                              Loss loss);
} // namespace wb
