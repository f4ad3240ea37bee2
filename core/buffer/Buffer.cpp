#include "core/buffer/Buffer.h"

#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <fmt/format.h>

namespace wb {
uint64_t countOf(const Shape& shape) {
    uint64_t count = 1;
    for (const uint64_t extent : shape)
        if (__builtin_mul_overflow(count, extent, &count))
            count = UINT64_MAX;
    return count;
}

std::string formatShape(const Shape& shape) {
    return fmt::to_string(fmt::join(shape, " × "));
}

std::string formatIndex(const Shape& shape, uint64_t index) {
    Shape position(shape.size());
    for (size_t axis = shape.size(); axis-- > 0 && shape[axis] != 0; index /= shape[axis])
        position[axis] = index % shape[axis];
    return fmt::format("[{}]", fmt::join(position, ", "));
}

Result<> Buffer::checkSize(const ElementType& type, const Shape& shape) {
    if (countOf(shape) > limits::bufferBytes / type.bytes)
        return badInput("{} elements of {} are more than a buffer can hold; the limit is {}.", formatShape(shape),
                        type.name, readableBytes(limits::bufferBytes));
    return {};
}

Result<Buffer> Buffer::create(std::string name, ElementType type, Shape shape) {
    WB_CHECK(checkSize(type, shape));
    WB_TRY(bytes, SharedBytes::create(countOf(shape) * type.bytes));
    return Buffer{std::move(name), std::move(type), std::move(shape), bytes, {}};
}

std::string Buffer::text(uint64_t element) const {
    constexpr size_t mostFields = 8;
    if (!isWritten(element))
        return "unwritten";
    std::vector<std::string> parts;
    for (size_t field = 0; field < std::min(type.fields.size(), mostFields); ++field)
        parts.push_back(text(element, field));
    if (type.fields.size() > mostFields)
        parts.emplace_back("…");
    return parts.size() == 1 ? parts[0] : "(" + joined(parts, ", ") + ")";
}

void Buffer::read(size_t field, uint64_t first, uint64_t step, std::span<double> values) const {
    visitScalar(type.fields[field].scalar, [&]<typename T>(T) {
        const std::byte* start = address(first, field);
        const uint64_t stride = step * type.bytes;
        if (stride == sizeof(T)) // a constant stride lets the compiler vectorize
            for (size_t index = 0; index < values.size(); ++index)
                values[index] = double(loadAs<T>(start + index * sizeof(T)));
        else
            for (size_t index = 0; index < values.size(); ++index)
                values[index] = double(loadAs<T>(start + index * stride));
    });
}
} // namespace wb
