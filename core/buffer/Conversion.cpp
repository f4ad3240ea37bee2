#include "core/buffer/Conversion.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace wb {
namespace {
Exact nearestStorable(Scalar scalar, Exact value) {
    return visitScalar(scalar, [&]<typename T>(T) -> Exact {
        if constexpr (std::is_integral_v<T>)
            return std::isnan(value) ? 0
                                     : std::clamp<Exact>(std::trunc(value), std::numeric_limits<T>::min(),
                                                         std::numeric_limits<T>::max());
        else
            return double(T(double(value)));
    });
}

template <typename ValueAt>
Result<Buffer> filled(const Shape& scalarShape, const ElementType& type, Loss loss, ValueAt valueAt) {
    WB_TRY(shape, groupedShape(scalarShape, type.fields.size()));
    WB_TRY(buffer, Buffer::create({}, type, shape));
    uint64_t index = 0;
    for (uint64_t element = 0, count = buffer.count(); element < count; ++element)
        for (size_t field = 0; field < type.fields.size(); ++field, ++index) {
            const auto [value, wasInteger] = valueAt(index);
            if (const auto stored =
                    storeConverted(type.fields[field].scalar, buffer.address(element, field), value, wasInteger, loss);
                !stored)
                return fail(ErrorCode::LosesValues, "At {}, {}", formatIndex(scalarShape, index),
                            stored.error().message);
        }
    return buffer;
}
} // namespace

Result<> storeConverted(Scalar scalar, std::byte* at, Exact value, bool wasInteger, Loss loss) {
    if (loss == Loss::Allow)
        return storeScalar(scalar, at, scalar == Scalar::Bool ? value != 0 : nearestStorable(scalar, value));
    WB_CHECK(storeScalar(scalar, at, value));
    if (isFloat(scalar) && value != 0 && (wasInteger || std::fabs(value) < 1e-7L))
        if (const Exact stored = loadScalar(scalar, at); wasInteger ? stored != value : stored == 0)
            return badInput("{} would become {} as a {}.", formatScalar(wasInteger ? Scalar::I64 : Scalar::F64, value),
                            formatScalar(Scalar::F64, stored), nameOf(scalar));
    return {};
}

Result<Shape> groupedShape(Shape scalars, size_t fields) {
    if (fields == 1)
        return scalars;
    if (scalars.size() > 1 && scalars.back() == fields)
        scalars.pop_back();
    else if (countOf(scalars) % fields == 0)
        scalars = {countOf(scalars) / fields};
    else
        return badInput("{} values do not make whole elements of {} values each.", countOf(scalars), fields);
    return scalars;
}

Result<Buffer> converted(const Buffer& source, const ElementType& type, Loss loss) {
    const size_t fields = source.type.fields.size();
    Shape scalarShape = source.shape;
    if (fields > 1)
        scalarShape.push_back(fields);
    const bool isInOrder = std::ranges::is_sorted(type.fields, {}, &Field::offset);
    if (isInOrder && source.type.isUniform() && type.isUniform() &&
        source.type.fields[0].scalar == type.fields[0].scalar) {
        WB_TRY(shape, groupedShape(scalarShape, type.fields.size()));
        return Buffer{source.name, type, shape, source.bytes, {}};
    }
    return filled(scalarShape, type, loss, [&](uint64_t index) {
        return std::pair(source.value(index / fields, index % fields),
                         !isFloat(source.type.fields[index % fields].scalar));
    });
}

Result<Buffer> bufferOfValues(std::span<const Exact> values, const Shape& scalarShape, const ElementType& type,
                              Loss loss) {
    return filled(scalarShape, type, loss, [&](uint64_t index) { return std::pair(values[index], false); });
}
} // namespace wb
