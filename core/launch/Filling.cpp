// Makes the bytes that a BufferRecipe describes.
#include "core/buffer/Csv.h"
#include "core/launch/Contents.h"
#include "core/support/Text.h"

#include <oneapi/tbb/parallel_for.h>

#include <cmath>
#include <mutex>

namespace wb {
namespace {
using Kind = Contents::Kind;
constexpr uint64_t elementsPerTask = 1 << 18;
const std::vector<std::string> formulaVariables{"i", "x", "y", "z", "c"};

NameLookup lookupIn(const BufferRecipe& recipe) {
    return [&recipe](const std::string& name) -> Result<double> {
        const auto found = recipe.names.find(name);
        return found != recipe.names.end() ? Result<double>(found->second) : badInput("{} is not known.", name);
    };
}

Result<Buffer> bufferOfList(const Contents& contents, const ElementType& type) {
    // Without this, "1,5" in a list would be read with a decimal comma where a ";" is near.
    std::string rows = replaced(replaced(contents.detail, ";", "\n"), ",", " ");
    WB_TRY(table, parseNumberTable(rows));
    return bufferOfValues(table.values, table.shape, type, contents.reading.loss);
}

uint64_t mixed(uint64_t bits) { // SplitMix64
    bits = (bits + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint64_t seedOf(std::string_view text) {
    uint64_t seed = 0;
    for (const char character : text)
        seed = mixed(seed + uint64_t(character));
    return seed;
}

struct RandomRange {
    std::optional<std::pair<double, double>> bounds;
    uint64_t seed = 0;
};

// random, random(seed), random(low, high) or random(low, high, seed). Unseeded buffers differ by their names.
Result<RandomRange> randomRangeOf(const BufferRecipe& recipe, const NameLookup& lookup) {
    std::vector<double> numbers;
    for (const std::string_view part : recipe.contents.detail.empty()
                                           ? std::vector<std::string_view>()
                                           : splitOutsideBrackets(recipe.contents.detail, ',')) {
        WB_TRY(number, evaluate(part, lookup));
        numbers.push_back(double(number));
    }
    if (numbers.size() > 3 || (numbers.size() > 1 && !(numbers[0] < numbers[1])))
        return badInput("Write random(seed), random(low, high) or random(low, high, seed), with low less than high.");
    RandomRange range;
    if (numbers.size() > 1)
        range.bounds = {numbers[0], numbers[1]};
    range.seed = seedOf(numbers.size() % 2 == 1 ? fmt::to_string(numbers.back()) : recipe.name);
    return range;
}

/// Stores valueAt(element, field) everywhere. `makeValueAt` is called once for each task, so it may hold state.
template <typename MakeValueAt>
Result<> fill(const Buffer& buffer, MakeValueAt makeValueAt) {
    std::mutex mutex;
    std::optional<std::pair<uint64_t, Error>> firstError;
    const auto fillSome = [&](const tbb::blocked_range<uint64_t>& some) {
        auto valueAt = makeValueAt();
        for (size_t field = 0; field < buffer.type.fields.size(); ++field)
            visitScalar(buffer.type.fields[field].scalar, [&]<typename T>(T) {
                const Scalar scalar = buffer.type.fields[field].scalar;
                std::byte* at = buffer.address(some.begin(), field);
                for (uint64_t element = some.begin(), stride = buffer.type.bytes; element != some.end();
                     ++element, at += stride) {
                    const double exact = valueAt(element, field, scalar);
                    const double value = std::is_integral_v<T> ? std::trunc(exact) : exact;
                    if (value >= 0 && value <= (scalar == Scalar::Bool ? 1
                                                : sizeof(T) < 4        ? 127
                                                                       : INT32_MAX)) { // surely fits
                        const T stored(value);
                        std::memcpy(at, &stored, sizeof stored);
                    } else if (const auto stored = storeScalar(scalar, at, value); !stored) {
                        const std::scoped_lock lock(mutex);
                        if (!firstError || element < firstError->first)
                            firstError = {element, stored.error()};
                        return;
                    }
                }
            });
    };
    buffer.bytes.prefault();
    const tbb::blocked_range<uint64_t> all(0, buffer.count(), elementsPerTask);
    if (all.is_divisible())
        tbb::parallel_for(all, fillSome);
    else
        fillSome(all);
    if (firstError)
        return badInput("At {}, {}", formatIndex(buffer.shape, firstError->first), firstError->second.message);
    return {};
}

template <typename ValueAt>
Result<> fillWith(const Buffer& buffer, ValueAt valueAt) {
    return fill(buffer, [&] { return valueAt; });
}

Result<> fillRandom(const Buffer& buffer, const RandomRange& range) {
    return fillWith(buffer, [range, fields = buffer.type.fields.size()](uint64_t element, size_t field, Scalar scalar) {
        const double fraction = double(int32_t(mixed(range.seed + element * fields + field) >> 40)) / (1 << 24);
        const auto [low, high] = range.bounds.value_or(std::pair(0.0, isFloat(scalar)          ? 1.0
                                                                      : scalar == Scalar::Bool ? 2
                                                                      : scalar == Scalar::U8   ? 256
                                                                                               : 100));
        return isFloat(scalar) ? low + fraction * (high - low) : std::floor(low + fraction * (high - low));
    });
}

struct Position {
    uint64_t width = 1;
    uint64_t height = 1;

    explicit Position(const Shape& shape)
        : width(std::max<uint64_t>(shape.back(), 1)),
          height(shape.size() > 1 ? std::max<uint64_t>(shape[shape.size() - 2], 1) : 1) {}
    std::array<uint64_t, 3> of(uint64_t element) const {
        return {element % width, element / width % height, element / width / height};
    }
};

// Smooth noise at several scales, down to single pixels, so that no two neighbours are alike. Between 0 and 1.
double clouds(uint64_t column, uint64_t row, uint64_t seed) {
    const auto noiseAt = [&](uint64_t x, uint64_t y) { return double(mixed(seed + (y << 32) + x) >> 40) / (1 << 24); };
    double level = 0.12 * noiseAt(column, row);
    for (const auto& [cell, weight] : {std::pair(uint64_t(47), 0.6), {11, 0.28}}) {
        seed = mixed(seed);
        const uint64_t x = column / cell;
        const uint64_t y = row / cell;
        const auto eased = [cell = double(cell)](uint64_t offset) {
            const double share = double(offset) / cell;
            return share * share * (3 - 2 * share);
        };
        const double across = eased(column % cell);
        level += weight * std::lerp(std::lerp(noiseAt(x, y), noiseAt(x + 1, y), across),
                                    std::lerp(noiseAt(x, y + 1), noiseAt(x + 1, y + 1), across), eased(row % cell));
    }
    return level;
}

Result<> fillPicture(const Buffer& buffer, Kind kind, uint64_t seed) {
    const bool hasChannels = buffer.shape.size() == 3 && buffer.shape[2] <= 4;
    const uint64_t channels = hasChannels ? buffer.shape[2] : 1;
    const Position position(hasChannels ? Shape{buffer.shape[0], buffer.shape[1]} : buffer.shape);
    return fillWith(buffer, [=](uint64_t element, size_t field, Scalar scalar) {
        const auto [column, row, slice] = position.of(element / channels);
        const uint64_t channel = field + element % channels;
        const double x = double(column) / double(position.width);
        const double y = double(row) / double(position.height);
        const uint64_t square = std::max<uint64_t>(position.width / 8, 1);
        const double radius =
            kind == Kind::Rings ? std::hypot(x - 0.5, (y - 0.5) * double(position.height) / double(position.width)) : 0;
        const double level = kind == Kind::Clouds    ? clouds(column, row, mixed(seed + 8 * slice + channel))
                             : channel == 3          ? 1
                             : kind == Kind::Checker ? double((column / square + row / square + slice) % 2)
                             : kind == Kind::Gradient
                                 ? (channel == 1   ? y
                                    : channel == 2 ? 1 - x
                                                   : x)
                                 : 0.5 + 0.5 * std::cos(120 * radius * radius + 2.0 * double(channel + slice));
        return isFloat(scalar) ? level
                               : std::round(level * (scalar == Scalar::Bool ? 1
                                                     : scalar == Scalar::I8 ? 127
                                                                            : 255));
    });
}

Result<> fillFormula(const Buffer& buffer, const BufferRecipe& recipe) {
    WB_CHECK(Expression::compile(recipe.contents.detail, lookupIn(recipe), formulaVariables));
    return fill(buffer, [&] {
        return [formula = Expression::compile(recipe.contents.detail, lookupIn(recipe), formulaVariables).value(),
                position = Position(buffer.shape)](uint64_t element, size_t field, Scalar) {
            const auto [x, y, z] = position.of(element);
            std::ranges::copy(std::array{double(element), double(x), double(y), double(z), double(field)},
                              formula.variables());
            return formula.evaluate();
        };
    });
}

// A narrow integer counts up and wraps round, as the same loop would in C.
double counting(uint64_t index, Scalar scalar) {
    return isFloat(scalar)          ? double(index)
           : scalar == Scalar::Bool ? double(index % 2)
                                    : visitScalar(scalar, [&]<typename T>(T) { return double(T(index)); });
}

Result<Buffer> generated(const BufferRecipe& recipe) {
    WB_TRY(buffer, Buffer::create({}, recipe.type, recipe.shape));
    const size_t fields = recipe.type.fields.size();
    Result<> filled;
    switch (recipe.contents.kind) {
    case Kind::Empty:
        filled = SharedBytes::create(buffer.count()).map([&](const SharedBytes& map) { buffer.written = map; });
        break;
    case Kind::Ones: filled = fillWith(buffer, [](uint64_t, size_t, Scalar) { return 1.0; }); break;
    case Kind::Iota:
        filled = fillWith(buffer, [fields](uint64_t element, size_t field, Scalar scalar) {
            return counting(element * fields + field, scalar);
        });
        break;
    case Kind::Random:
        filled = randomRangeOf(recipe, lookupIn(recipe)).and_then([&](const RandomRange& range) {
            return fillRandom(buffer, range);
        });
        break;
    case Kind::Formula: filled = fillFormula(buffer, recipe); break;
    case Kind::Rings:
    case Kind::Checker:
    case Kind::Gradient:
    case Kind::Clouds: filled = fillPicture(buffer, recipe.contents.kind, seedOf(recipe.name)); break;
    default: break;
    }
    return filled.map([&] { return buffer; });
}
} // namespace

Result<Shape> ownShapeOf(const Contents& contents, const ElementType& type) {
    if (contents.kind == Kind::File)
        return shapeOfFile(contents.detail, type, contents.reading);
    return bufferOfList(contents, type).map([](const Buffer& buffer) { return buffer.shape; });
}

Result<> bindNames(BufferRecipe& recipe, const NameLookup& lookup) {
    const NameLookup noting = [&](const std::string& name) {
        return lookup(name).map([&](double value) { return recipe.names[name] = value; });
    };
    if (recipe.contents.kind == Kind::Formula)
        WB_CHECK(Expression::compile(recipe.contents.detail, noting, formulaVariables));
    if (recipe.contents.kind == Kind::Random)
        WB_CHECK(randomRangeOf(recipe, noting));
    return {};
}

Result<Buffer> makeBuffer(const BufferRecipe& recipe) {
    const Contents& contents = recipe.contents;
    WB_TRY(buffer, contents.kind == Kind::File     ? loadBuffer(contents.detail, recipe.type, contents.reading)
                   : contents.kind == Kind::Values ? bufferOfList(contents, recipe.type)
                                                   : generated(recipe));
    if (buffer.count() != countOf(recipe.shape))
        return badInput("It has {}, and the shape {} needs {}.", counted(buffer.count(), "element"),
                        formatShape(recipe.shape), groupedDigits(countOf(recipe.shape)));
    buffer.name = recipe.name;
    buffer.shape = recipe.shape;
    return buffer;
}
} // namespace wb
