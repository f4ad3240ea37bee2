#include "core/buffer/Pictures.h"

#include "core/buffer/Series.h"
#include "core/buffer/Summary.h"

#include <libexif/exif-data.h>
#include <png.h>
#include <stb/stb_image.h>

#include <cmath>

namespace wb {
namespace {
/// How a camera's pixels must be turned to stand upright.
struct Orientation {
    bool swapsAxes = false;
    bool reversesColumns = false; ///< These two are of the stored picture.
    bool reversesRows = false;

    bool operator==(const Orientation&) const = default;
};

Orientation orientationOf(const Path& path) {
    const std::unique_ptr<ExifData, void (*)(ExifData*)> data(exif_data_new_from_file(path.c_str()), exif_data_unref);
    const ExifEntry* entry = data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    const int code = entry && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(data.get())) : 1;
    return {.swapsAxes = code >= 5 && code <= 8,
            .reversesColumns = code == 2 || code == 3 || code == 7 || code == 8,
            .reversesRows = code == 3 || code == 4 || code == 6 || code == 7};
}

Result<Buffer> turned(const Buffer& stored, Orientation orientation) {
    const uint64_t height = stored.shape[0];
    const uint64_t width = stored.shape[1];
    const uint64_t pixelBytes = stored.bytes.size() / (height * width);
    Shape shape = stored.shape;
    if (orientation.swapsAxes)
        std::swap(shape[0], shape[1]);
    WB_TRY(upright, Buffer::create({}, stored.type, shape));
    for (uint64_t y = 0; y < height; ++y)
        for (uint64_t x = 0; x < width; ++x) {
            const uint64_t row = orientation.reversesRows ? height - 1 - y : y;
            const uint64_t column = orientation.reversesColumns ? width - 1 - x : x;
            const uint64_t place = orientation.swapsAxes ? column * height + row : row * width + column;
            std::memcpy(upright.bytes.data() + place * pixelBytes, stored.bytes.data() + (y * width + x) * pixelBytes,
                        pixelBytes);
        }
    return upright;
}

std::string encodedPng(std::span<const uint8_t> samples, uint32_t width, uint32_t height, size_t channels, int bits) {
    std::string encoded;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    const auto write = [](png_structp writer, png_bytep data, size_t size) {
        static_cast<std::string*>(png_get_io_ptr(writer))->append(reinterpret_cast<const char*>(data), size);
    };
    png_set_write_fn(png, &encoded, write, nullptr);
    png_set_user_limits(png, INT32_MAX, INT32_MAX);
    png_set_compression_level(png, 1);
    const int colours = channels == 1 ? PNG_COLOR_TYPE_GRAY : channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA;
    png_set_IHDR(png, info, width, height, bits, colours, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (size_t row = 0; row < height; ++row)
        png_write_row(png, &samples[row * (samples.size() / height)]);
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    return encoded;
}
} // namespace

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
    const Orientation orientation = orientationOf(path);
    return orientation == Orientation() ? buffer : turned(buffer, orientation);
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
    const bool isDeep = picture.type.fields[0].scalar == Scalar::U16 ||
                        (!areFloats && statistics.min >= 0 && statistics.max > 255 && statistics.max <= 65535);
    const double white = isDeep ? 65535 : 255;
    if (statistics.min >= 0 && statistics.max <= white && picture.type.fields[0].scalar != Scalar::Bool)
        statistics = {.min = 0, .max = areFloats && statistics.max <= 1 ? 1.0 : white};
    std::vector<uint8_t> samples;
    samples.reserve(picture.count() * channels * (isDeep ? 2 : 1));
    for (size_t index = 0, count = picture.count() * channels; index < count; ++index) {
        const double level = (double(picture.value(index / channels, index % channels)) - statistics.min) /
                             (statistics.max - statistics.min);
        const long sample = std::lround(white * (level > 0 ? std::min(level, 1.0) : 0));
        if (isDeep)
            samples.push_back(uint8_t(sample >> 8));
        samples.push_back(uint8_t(sample));
    }
    const auto width = uint32_t(picture.shape.back());
    return writeFile(path, {encodedPng(samples, width, uint32_t(picture.count() / width), channels, isDeep ? 16 : 8)});
}
} // namespace wb
