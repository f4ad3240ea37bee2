#include "core/buffer/Pictures.h"

#include "core/buffer/Series.h"
#include "core/buffer/Summary.h"

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <cmath>

namespace wb {
Result<Buffer> readPicture(const Path& path, int channels, bool asFloats) {
    int width = 0;
    int height = 0;
    int own = 0;
    const bool isDeep = stbi_is_16_bit(path.c_str()) != 0;
    void* decoded = isDeep ? static_cast<void*>(stbi_load_16(path.c_str(), &width, &height, &own, channels))
                           : stbi_load(path.c_str(), &width, &height, &own, channels);
    const std::unique_ptr<void, void (*)(void*)> pixels(decoded, stbi_image_free);
    if (!pixels)
        return badInput("It cannot be read as a picture: {}.", stbi_failure_reason());
    Shape shape{uint64_t(height), uint64_t(width)};
    if (const int count = channels != 0 ? channels : own; count > 1)
        shape.push_back(uint64_t(count));
    WB_TRY(buffer, Buffer::create({},
                                  ElementType::of(asFloats ? Scalar::F32
                                                  : isDeep ? Scalar::U16
                                                           : Scalar::U8),
                                  shape));
    if (!asFloats)
        std::memcpy(buffer.bytes.data(), decoded, buffer.bytes.size());
    for (uint64_t index = 0, count = asFloats ? buffer.count() : 0; index < count; ++index)
        reinterpret_cast<float*>(buffer.bytes.data())[index] =
            isDeep ? float(static_cast<uint16_t*>(decoded)[index]) / 65535
                   : float(static_cast<uint8_t*>(decoded)[index]) / 255;
    return buffer;
}

Result<> writePng(const Path& path, const Buffer& buffer) {
    const Buffer picture = withChannelsAsFields(buffer);
    const size_t fields = picture.type.fields.size();
    const size_t channels = fields == 3 || fields == 4 ? fields : 1;
    if (picture.shape.size() < 2 || picture.count() == 0 || picture.count() > INT32_MAX / 8)
        return badInput("Only a buffer with rows and columns, and under 268 million elements, can be saved as a "
                        "picture. {} has the shape {}.",
                        buffer.name, formatShape(buffer.shape));
    Statistics statistics = statisticsOf(picture);
    // Values that are levels already keep their meaning.
    const bool areFloats = isFloat(picture.type.fields[0].scalar);
    if (statistics.min >= 0 && statistics.max <= 255 && picture.type.fields[0].scalar != Scalar::Bool)
        statistics = {.min = 0, .max = areFloats && statistics.max <= 1 ? 1.0 : 255.0};
    std::vector<uint8_t> pixels(picture.count() * channels);
    for (size_t index = 0; index < pixels.size(); ++index) {
        const double level = (double(picture.value(index / channels, index % channels)) - statistics.min) /
                             (statistics.max - statistics.min);
        pixels[index] = uint8_t(std::lround(255 * (level > 0 ? std::min(level, 1.0) : 0)));
    }
    std::string encoded;
    const auto width = int(picture.shape.back());
    stbi_write_png_to_func(
        [](void* target, void* data, int size) {
            static_cast<std::string*>(target)->append(static_cast<const char*>(data), size_t(size));
        },
        &encoded, width, int(picture.count()) / width, int(channels), pixels.data(), 0);
    return writeFile(path, {encoded});
}
} // namespace wb
