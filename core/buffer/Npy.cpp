#include "core/buffer/Npy.h"

#include "core/buffer/Conversion.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <re2/re2.h>

#include <array>
#include <fstream>

namespace wb {
namespace {
constexpr std::string_view magic = "\x93NUMPY";
// By Scalar. NumPy has no fp8 and no bfloat16.
constexpr std::array<std::string_view, 15> typeCodes{"b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8",
                                                     "u8", "",   "",   "f2", "",   "f4", "f8"};
constexpr uint32_t longestHeader = 1 << 20;

struct Header {
    ElementType type{"", 0, {}};
    std::vector<bool> isBigEndian; ///< By field.
    bool isFortranOrder = false;
    Shape shape;
};

Result<> addFields(Header& header, const std::string& name, std::string_view description, uint64_t repeats) {
    const bool isBigEndian = description.starts_with('>');
    const std::string_view code = description.substr(description.find_first_of("<>|=") == 0 ? 1 : 0);
    const auto padding = code.starts_with('V') && name.empty() ? parseNumber<uint16_t>(code.substr(1)) : std::nullopt;
    header.type.bytes += padding.value_or(0);
    if (padding)
        return {};
    const bool isComplex = code == "c8" || code == "c16";
    const auto* known = std::ranges::find(typeCodes, !isComplex ? code : code == "c8" ? "f4" : "f8");
    if (known == typeCodes.end() || code.empty())
        return badInput("Its type '{}' is not one of numbers.", description);
    if (repeats > limits::fieldsPerElement || header.type.fields.size() > limits::fieldsPerElement)
        return badInput("Its records have more than {} fields.", limits::fieldsPerElement);
    for (uint64_t part = 0; part < repeats * (isComplex ? 2 : 1); ++part) {
        header.type.fields.push_back({name, Scalar(known - typeCodes.begin()), header.type.bytes});
        header.type.bytes += bytesOf(header.type.fields.back().scalar);
        header.isBigEndian.push_back(isBigEndian);
    }
    return {};
}

std::optional<Shape> parseTuple(std::string_view text) {
    Shape shape;
    for (std::string_view part : split(text, ',')) {
        part = trimmed(part);
        const auto extent = parseNumber<uint64_t>(part.substr(0, part.find('L')));
        if (!extent && !part.empty())
            return std::nullopt;
        if (extent)
            shape.push_back(*extent);
    }
    return shape.empty() ? Shape{1} : shape;
}

Result<Header> parseHeader(const std::string& text) {
    static const RE2 plain(R"(['"]descr['"]\s*:\s*['"]([^'"]*)['"])", RE2::Latin1);
    static const RE2 field(R"(\(['"]([^'"]*)['"],\s*['"]([^'"]*)['"](?:,\s*\(([^)]*)\))?\))", RE2::Latin1);
    static const RE2 layout(R"(['"]fortran_order['"]\s*:\s*(True|False))", RE2::Latin1);
    static const RE2 extents(R"(['"]shape['"]\s*:\s*\(([^)]*)\))", RE2::Latin1);
    static const RE2 repeatedRecord(R"(\],\s*\([\d\s,]+\)\s*\))", RE2::Latin1);
    if (RE2::PartialMatch(text, repeatedRecord))
        return badInput("Its records hold an array of records. Flatten them, as "
                        "numpy.lib.recfunctions.structured_to_unstructured does.");
    Header header;
    std::string name;
    std::string description;
    std::string tuple;
    if (RE2::PartialMatch(text, plain, &description)) {
        WB_CHECK(addFields(header, "", description, 1));
    }
    for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, field, &name, &description, &tuple);)
        WB_CHECK(addFields(header, name, description, countOf(parseTuple(tuple).value_or(Shape{UINT64_MAX}))));
    std::string order;
    const auto shape = RE2::PartialMatch(text, extents, &tuple) ? parseTuple(tuple) : std::nullopt;
    if (header.type.fields.empty() || !shape || !RE2::PartialMatch(text, layout, &order))
        return badInput("Its header is damaged.");
    header.type.name = nameOf(header.type.fields[0].scalar);
    header.isFortranOrder = order == "True";
    header.shape = *shape;
    return header;
}

Result<Header> readHeader(std::ifstream& file) {
    std::array<char, 8> start{};
    uint32_t length = 0;
    if (!file.read(start.data(), start.size()) || std::string_view(start.data(), magic.size()) != magic)
        return badInput("It is not a .npy file.");
    file.read(reinterpret_cast<char*>(&length), start[6] == 1 ? 2 : 4);
    std::string text(std::min(length, longestHeader), '\0');
    if (!file.read(text.data(), length == text.size() ? length : 0) || length != text.size())
        return badInput("Its header is damaged.");
    WB_TRY(header, parseHeader(text));
    const std::streampos dataStart = file.tellg();
    const auto available = uint64_t(file.seekg(0, std::ios::end).tellg() - dataStart);
    file.seekg(dataStart);
    if (countOf(header.shape) > available / header.type.bytes)
        return badInput("It is cut short: its header promises {} elements, but it holds {}.", formatShape(header.shape),
                        available / header.type.bytes);
    return header;
}

Result<Buffer> inCOrder(const Buffer& source) {
    WB_TRY(target, Buffer::create({}, source.type, source.shape));
    Shape position(source.shape.size());
    for (uint64_t from = 0, count = source.count(); from < count; ++from) {
        uint64_t to = 0;
        for (size_t axis = 0; axis < position.size(); ++axis)
            to = to * source.shape[axis] + position[axis];
        std::memcpy(target.bytes.data() + to * source.type.bytes, source.bytes.data() + from * source.type.bytes,
                    source.type.bytes);
        for (size_t axis = 0; axis < position.size() && ++position[axis] == source.shape[axis]; ++axis)
            position[axis] = 0;
    }
    return target;
}

Result<Buffer> read(const Path& path, bool withBytes) {
    std::ifstream file(path, std::ios::binary);
    if (!file)
        return badInput("{}.", systemError());
    WB_TRY(header, readHeader(file));
    if (!withBytes)
        return Buffer{{}, header.type, header.shape};
    WB_TRY(buffer, Buffer::create({}, header.type, header.shape));
    buffer.bytes.prefault();
    if (!file.read(reinterpret_cast<char*>(buffer.bytes.data()), std::streamsize(buffer.bytes.size())))
        return badInput("{}.", systemError());
    for (size_t field = 0; field < header.type.fields.size(); ++field)
        for (uint64_t element = 0, count = header.isBigEndian[field] ? buffer.count() : 0; element < count; ++element)
            std::reverse(buffer.address(element, field),
                         buffer.address(element, field) + bytesOf(header.type.fields[field].scalar));
    return header.isFortranOrder && header.shape.size() > 1 ? inCOrder(buffer) : buffer;
}

std::string describe(Scalar scalar) {
    return fmt::format("'{}{}'", bytesOf(scalar) == 1 ? '|' : '<', typeCodes[size_t(scalar)]);
}

std::string describeRecord(const ElementType& type) {
    std::string list;
    uint32_t end = 0;
    const auto padTo = [&](uint32_t offset) {
        list += offset > end ? fmt::format("('', '|V{}'), ", offset - end) : "";
    };
    for (const Field& field : type.fields) {
        padTo(field.offset);
        list += fmt::format("('{}', {}), ", field.name, describe(field.scalar));
        end = field.offset + bytesOf(field.scalar);
    }
    padTo(type.bytes);
    return "[" + list + "]";
}
} // namespace

Result<Buffer> readNpy(const Path& path) {
    return read(path, true);
}

Result<Buffer> peekNpy(const Path& path) {
    return read(path, false);
}

Result<> writeNpy(const Path& path, const Buffer& buffer) {
    const auto& fields = buffer.type.fields;
    const bool hasOneScalar =
        std::ranges::all_of(fields, [&](const Field& field) { return field.scalar == fields[0].scalar; });
    const auto isUnknownToNumpy = [](const Field& field) { return typeCodes[size_t(field.scalar)].empty(); };
    if (std::ranges::any_of(fields, isUnknownToNumpy) || (hasOneScalar && !buffer.type.isUniform())) {
        ElementType packed{buffer.type.name, 0, fields};
        for (Field& field : packed.fields) {
            field.scalar = isUnknownToNumpy(field) ? Scalar::F32 : field.scalar;
            field.offset = std::exchange(packed.bytes, packed.bytes + bytesOf(field.scalar));
        }
        WB_TRY(plain, converted(buffer, packed, Loss::Allow));
        return writeNpy(path, plain);
    }
    Shape shape = buffer.shape;
    if (hasOneScalar && fields.size() > 1)
        shape.push_back(fields.size());
    std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}",
                                     hasOneScalar ? describe(fields[0].scalar) : describeRecord(buffer.type),
                                     fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    const size_t lengthBytes = header.size() < 60000 ? 2 : 4;
    header.append(63 - (magic.size() + 2 + lengthBytes + header.size()) % 64, ' ') += '\n';
    const auto length = uint32_t(header.size());
    const std::array<char, 2> version{char(lengthBytes / 2), 0};
    return writeFile(path, {magic,
                            {version.data(), version.size()},
                            {reinterpret_cast<const char*>(&length), lengthBytes},
                            header,
                            buffer.bytes.view()});
}
} // namespace wb
