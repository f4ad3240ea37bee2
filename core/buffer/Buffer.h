#pragma once
#include "core/buffer/ElementType.h"
#include "core/support/SharedBytes.h"

namespace wb {
/// Extents in C order: the last is the fastest.
using Shape = std::vector<uint64_t>;

/// Saturates instead of overflowing.
uint64_t countOf(const Shape& shape);
std::string formatShape(const Shape& shape);                 ///< "480 × 640"
std::string formatIndex(const Shape& shape, uint64_t index); ///< "[3, 7]"

/// A named array. Copies share its bytes.
struct Buffer {
    std::string name;
    ElementType type;
    Shape shape;
    SharedBytes bytes;
    /// A byte for each element: zero until something writes it. Absent if the buffer started out initialized.
    SharedBytes written;

    static Result<> checkSize(const ElementType& type, const Shape& shape);
    /// Zero-filled and initialized.
    static Result<Buffer> create(std::string name, ElementType type, Shape shape);

    uint64_t count() const { return bytes.size() / type.bytes; }
    bool isWritten(uint64_t element) const { return !written || written.data()[element] != std::byte(0); }
    std::byte* address(uint64_t element, size_t field) const {
        return bytes.data() + element * type.bytes + type.fields[field].offset;
    }
    Exact value(uint64_t element, size_t field = 0) const {
        return loadScalar(type.fields[field].scalar, address(element, field));
    }
    std::string text(uint64_t element, size_t field) const {
        return formatScalar(type.fields[field].scalar, value(element, field));
    }
    /// The whole element: "0.25", "(1, 2, 3)" or "unwritten".
    std::string text(uint64_t element) const;
    /// Reads one field of `values.size()` elements, `step` apart.
    void read(size_t field, uint64_t first, uint64_t step, std::span<double> values) const;
};
} // namespace wb
