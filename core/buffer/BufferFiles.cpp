#include "core/buffer/BufferFiles.h"

#include "core/buffer/Csv.h"
#include "core/buffer/Npy.h"
#include "core/buffer/Pictures.h"
#include "core/support/Limits.h"
#include "core/support/Stopwatch.h"
#include "core/support/Text.h"

#include <stb/stb_image.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <mutex>
#include <set>

namespace wb {
namespace {
enum class Format { Npy, Text, Picture, Raw, Unknown };

std::string endingOf(const Path& path) {
    return lowered(path.extension().string());
}

Format formatOf(const Path& path) {
    const std::string ending = endingOf(path);
    return ending == ".npy"                          ? Format::Npy
           : isOneOf(ending, ".csv .tsv .txt")       ? Format::Text
           : isOneOf(ending, ".png .jpg .jpeg .bmp") ? Format::Picture
           : isOneOf(ending, ".raw .bin .dat")       ? Format::Raw
                                                     : Format::Unknown;
}

bool needsDecoding(const Path& path) {
    return formatOf(path) == Format::Text || formatOf(path) == Format::Picture;
}

Result<Shape> rawShape(const Path& path, const ElementType& type) {
    std::error_code error;
    const uint64_t bytes = std::filesystem::file_size(path, error);
    if (error)
        return badInput("{}.", error.message());
    if (bytes % type.bytes != 0)
        return badInput("Its {} bytes are no whole number of {} elements, which have {} each.", bytes, type.name,
                        type.bytes);
    return Shape{bytes / type.bytes};
}

Result<Buffer> readRaw(const Path& path, const ElementType& type) {
    WB_TRY(shape, rawShape(path, type));
    WB_TRY(buffer, Buffer::create({}, type, shape));
    if (!std::ifstream(path, std::ios::binary)
             .read(reinterpret_cast<char*>(buffer.bytes.data()), std::streamsize(buffer.bytes.size())))
        return badInput("{}.", systemError());
    return buffer;
}

Result<Buffer> suggestCast(Result<Buffer> conversion) {
    if (!conversion && conversion.error().code == ErrorCode::LosesValues)
        return badInput("{} To convert it all the same, write cast(@FILE).", conversion.error().message);
    return conversion;
}

// The type with its fields in the order of a file's columns, if the file names them as the type does.
Result<ElementType> inOrderOf(const std::vector<std::string>& names, const ElementType& type) {
    ElementType ordered = type;
    bool areAllKnown =
        std::set(names.begin(), names.end()).size() == type.fields.size() && names.size() == type.fields.size();
    std::string misplaced;
    for (size_t column = 0; column < std::min(names.size(), type.fields.size()); ++column) {
        const auto field = std::ranges::find(type.fields, names[column], &Field::name);
        areAllKnown &= field != type.fields.end();
        if (field == type.fields.end() || names[column].empty())
            continue;
        ordered.fields[column] = *field;
        if (field->name != type.fields[column].name)
            misplaced = field->name;
    }
    if (!areAllKnown && !misplaced.empty())
        return badInput("Its field {} is in another place than in {}, and the other names do not all match. Name its "
                        "fields as the struct does.",
                        misplaced, type.name);
    return areAllKnown ? ordered : type;
}

template <typename Convert>
Result<Buffer> matchedByName(const std::vector<std::string>& names, const ElementType& type, Convert convert) {
    WB_TRY(ordered, inOrderOf(names, type));
    WB_TRY(buffer, suggestCast(convert(ordered)));
    buffer.type = type;
    return buffer;
}

Result<Buffer> load(const Path& path, const ElementType& type, const FileReading& reading) {
    switch (formatOf(path)) {
    case Format::Npy:
        return readNpy(path).and_then([&](const Buffer& own) {
            std::vector<std::string> names(own.type.fields.size());
            std::ranges::transform(own.type.fields, names.begin(), &Field::name);
            return matchedByName(names, type,
                                 [&](const ElementType& ordered) { return converted(own, ordered, reading.loss); });
        });
    case Format::Raw: return readRaw(path, type);
    case Format::Text:
        return readFile(path, limits::textDataBytes)
            .and_then([](const std::string& text) { return parseNumberTable(text); })
            .and_then([&](const NumberTable& table) {
                return matchedByName(table.columnNames, type, [&](const ElementType& ordered) {
                    return bufferOfValues(table.values, table.shape, ordered, reading.loss);
                });
            });
    case Format::Picture: {
        const int channels =
            type.fields.size() > 1 && type.fields.size() <= 4 ? int(type.fields.size()) : reading.channels;
        if (channels == 0 && channelsOfPicture(path) > 1)
            return badInput("It has colours, but the elements are single values. Write gray(@FILE), or rgb(@FILE) or "
                            "rgba(@FILE) for interleaved channels.");
        return readPicture(path, channels, isFloat(type.fields[0].scalar)).and_then([&](const Buffer& own) {
            return suggestCast(converted(own, type, reading.loss));
        });
    }
    default:
        return badInput(
            "Its ending names no known format. Use .npy, .csv, .tsv, .txt, .png, .jpg, .bmp, or .raw for bare bytes.");
    }
}
/// A table or a picture must be decoded just to learn its shape, which working out a launch asks for many times.
class SlowFiles {
public:
    /// The bytes are shared with later callers.
    static Result<Buffer> decoded(const Path& path, const ElementType& type, const FileReading& reading) {
        static SlowFiles files;
        const std::string key =
            fmt::format("{}{}{} {}", path.string(), stampOf(path), reading.channels, int(reading.loss));
        const std::scoped_lock lock(files.m_mutex);
        for (const auto& [known, buffer] : files.m_latest)
            if (known == key && buffer.type == type)
                return buffer;
        const Stopwatch stopwatch;
        Result<Buffer> buffer = load(path, type, reading);
        if (buffer && stopwatch.milliseconds() > leastMs)
            files.m_latest.emplace_front(key, *buffer);
        files.m_latest.resize(std::min(files.m_latest.size(), mostKept));
        return buffer;
    }

private:
    static constexpr double leastMs = 10;
    static constexpr size_t mostKept = 4;
    std::mutex m_mutex;
    std::deque<std::pair<std::string, Buffer>> m_latest;
};

Result<Buffer> loadShared(const Path& path, const ElementType& type, const FileReading& reading) {
    if (std::error_code error; !std::filesystem::is_regular_file(path, error))
        return badInput("{}: There is no such file.", path.string());
    return (needsDecoding(path) ? SlowFiles::decoded : load)(path, type, reading).map_error(about(path.string()));
}
} // namespace

Result<Buffer> loadBuffer(const Path& path, const ElementType& type, const FileReading& reading) {
    WB_TRY(buffer, loadShared(path, type, reading));
    WB_TRY(own, needsDecoding(path) ? buffer.bytes.copy() : buffer.bytes);
    buffer.bytes = own;
    return buffer;
}

Result<Shape> shapeOfFile(const Path& path, const ElementType& type, const FileReading& reading) {
    if (formatOf(path) == Format::Raw)
        return rawShape(path, type).map_error(about(path.string()));
    if (formatOf(path) != Format::Npy)
        return loadShared(path, type, reading).map([](const Buffer& buffer) { return buffer.shape; });
    const auto grouped = [&](Buffer own) {
        if (own.type.fields.size() > 1)
            own.shape.push_back(own.type.fields.size());
        return groupedShape(own.shape, type.fields.size());
    };
    return peekNpy(path).and_then(grouped).map_error(about(path.string()));
}

Result<> checkSavable(const Path& path) {
    if (formatOf(path) == Format::Unknown || (formatOf(path) == Format::Picture && endingOf(path) != ".png"))
        return badInput("Cannot save {}: its ending must be .npy, .csv, .tsv, .txt, .png, or .raw for bare bytes.",
                        path.string());
    return {};
}

Result<> saveBuffer(const Path& path, const Buffer& buffer) {
    WB_CHECK(checkSavable(path));
    switch (formatOf(path)) {
    case Format::Npy: return writeNpy(path, buffer);
    case Format::Text: return writeFile(path, {formatCsv(buffer, endingOf(path) == ".csv" ? ',' : '\t')});
    case Format::Picture: return writePng(path, buffer);
    default: return writeFile(path, {buffer.bytes.view()});
    }
}

int channelsOfPicture(const Path& path) {
    int width = 0;
    int height = 0;
    int channels = 0;
    return formatOf(path) == Format::Picture && stbi_info(path.c_str(), &width, &height, &channels) != 0 ? channels : 0;
}
} // namespace wb
