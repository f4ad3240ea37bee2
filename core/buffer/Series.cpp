#include "core/buffer/Series.h"

#include <array>
#include <cmath>

namespace wb {
void Series::read(uint64_t first, uint64_t step, std::span<double> values) const {
    buffer.read(field, first, step, values);
    std::array<double, 256> others;
    for (size_t done = 0; minus && done < values.size(); done += others.size()) {
        const std::span<double> own = values.subspan(done, std::min(others.size(), values.size() - done));
        minus->read(field, first + done * step, step, std::span(others).first(own.size()));
        for (size_t index = 0; index < own.size(); ++index)
            own[index] = own[index] == others[index] || (std::isnan(own[index]) && std::isnan(others[index]))
                             ? 0
                             : own[index] - others[index];
    }
    if (!buffer.written)
        return;
    const std::byte* written = buffer.written.data() + first;
    if (step == 1 && !std::memchr(written, 0, values.size()))
        return;
    for (size_t index = 0; index < values.size(); ++index)
        if (written[index * step] == std::byte(0))
            values[index] = std::bit_cast<double>(unwrittenBits);
}

double Series::at(uint64_t element) const {
    double value = 0;
    read(element, 1, {&value, 1});
    return value;
}

Buffer withChannelsAsFields(const Buffer& buffer) {
    if (buffer.shape.size() != 3 || buffer.type.fields.size() != 1 || buffer.shape[2] < 3 || buffer.shape[2] > 4)
        return buffer;
    Buffer picture{buffer.name, {buffer.type.name, 0, {}}, {buffer.shape[0], buffer.shape[1]}, buffer.bytes, {}};
    for (uint64_t channel = 0; channel < buffer.shape[2]; ++channel, picture.type.bytes += buffer.type.bytes)
        picture.type.fields.push_back(
            {std::string(1, "rgba"[channel]), buffer.type.fields[0].scalar, picture.type.bytes});
    return picture;
}
} // namespace wb
