#include "core/sim/lower/Builder.h"
#include "core/sim/ops/Textures.h"
#include "core/support/Text.h"

namespace wb::sim {
namespace {
TextureGeometry takeGeometry(Instruction& instruction) {
    static const std::map<std::string_view, TextureGeometry> geometries{
        {"1d", TextureGeometry::Line},    {"2d", TextureGeometry::Plane},   {"3d", TextureGeometry::Volume},
        {"a1d", TextureGeometry::Lines},  {"a2d", TextureGeometry::Planes}, {"cube", TextureGeometry::Cube},
        {"acube", TextureGeometry::Cubes}};
    for (const auto& [name, geometry] : geometries)
        if (instruction.take(name))
            return geometry;
    throw Unsupported();
}

// A vector is padded to two or four items, of which the geometry says how many count.
void addVector(Builder& builder, std::span<const ptx::Operand> items, TextureGeometry geometry, const ptx::Type& type,
               Step& step) {
    const size_t count = geometry == TextureGeometry::Line || geometry == TextureGeometry::Lines     ? 1
                         : geometry == TextureGeometry::Plane || geometry == TextureGeometry::Planes ? 2
                                                                                                     : 3;
    if (items.size() < count)
        throw Unsupported();
    for (size_t axis = 0; axis < 3; ++axis)
        step.inputs.push_back(axis < count ? builder.read(items[axis], type) : builder.literal(0));
}

Step stepAt(Builder& builder, const ptx::Operand& place, TextureGeometry geometry, const ptx::Type& coordinate) {
    if (place.items.empty())
        throw Unsupported();
    const bool isLayered =
        geometry == TextureGeometry::Lines || geometry == TextureGeometry::Planes || geometry == TextureGeometry::Cubes;
    Step step{.role = Role::Effect, .space = ptx::Space::Global, .goesThroughTexture = true};
    step.inputs = {builder.read({.name = place.name}, types::u64),
                   isLayered ? builder.read(place.items[0], types::u32) : builder.literal(0)};
    addVector(builder, std::span(place.items).subspan(isLayered ? 1 : 0), geometry, coordinate, step);
    return step;
}

void finish(Builder& builder, Step step, const std::vector<ptx::Operand>& targets, const ptx::Type& type) {
    for (size_t index = 0; index < targets.size(); ++index)
        step.outputs.push_back(builder.fresh(type.bytes));
    const std::vector<Register> values = builder.add(std::move(step)).outputs;
    for (size_t index = 0; index < targets.size(); ++index)
        builder.write(targets[index], values[index], type);
}

void lowerFetch(Builder& builder, Instruction& instruction) {
    TextureMode mode{.geometry = takeGeometry(instruction), .gathers = instruction.name() == "tld4"};
    if (mode.gathers)
        mode.gatheredChannel = uint8_t(std::string_view("rgba").find(instruction.takeOneOf("r g b a")));
    const std::string_view level = instruction.takeOneOf("base level grad");
    const ptx::Type result = instruction.takeType();
    const ptx::Type coordinate = instruction.takeType();
    mode.hasIntegerCoordinates = coordinate.isInteger();
    const size_t operands = level == "level" ? 3 : level == "grad" ? 4 : 2; // with more, there are offsets
    if (!instruction.take("v4") || result.bytes != 4 || instruction.operandCount() != operands ||
        instruction.list(0).size() != 4 || (mode.hasIntegerCoordinates && mode.geometry != TextureGeometry::Line))
        throw Unsupported();
    Step step = stepAt(builder, instruction[1], mode.geometry, coordinate);
    if (level == "level") {
        mode.level = TextureMode::Level::Given;
        step.inputs.push_back(builder.read(instruction[2], types::f32));
    } else if (level == "grad") {
        mode.level = TextureMode::Level::FromGradients;
        addVector(builder, instruction.list(2), mode.geometry, types::f32, step);
        addVector(builder, instruction.list(3), mode.geometry, types::f32, step);
    }
    step.run = runTextureFetch;
    step.immediate = std::bit_cast<uint64_t>(mode);
    step.accessBytes = 16;
    finish(builder, std::move(step), instruction.list(0), result);
}

void lowerSurfaceAccess(Builder& builder, Instruction& instruction) {
    const bool isStore = instruction.name() == "sust";
    if (!instruction.take("b"))
        throw Unsupported();
    instruction.takeOneOf("ca cg cs cv wb wt");
    instruction.takeOneOf("v2 v4");
    const std::string_view outside = instruction.takeOneOf("trap clamp zero");
    const ptx::Type type = instruction.takeType();
    const std::vector<ptx::Operand> values = instruction.list(isStore ? 1 : 0);
    if (values.size() > 4 || !std::has_single_bit(values.size()) || type.bytes > 8)
        throw Unsupported();
    const TextureMode mode{.geometry = takeGeometry(instruction),
                           .outside = outside == "clamp"  ? TextureMode::Outside::Clamp
                                      : outside == "zero" ? TextureMode::Outside::Zero
                                                          : TextureMode::Outside::Trap,
                           .componentBytes = uint8_t(type.bytes),
                           .components = uint8_t(values.size())};
    Step step = stepAt(builder, instruction[isStore ? 0 : 1], mode.geometry, types::s32);
    step.run = runSurfaceAccess;
    step.immediate = std::bit_cast<uint64_t>(mode);
    step.access = isStore ? AccessKind::Write : AccessKind::Read;
    step.accessBytes = uint8_t(type.bytes * values.size());
    if (!isStore)
        return finish(builder, std::move(step), values, type);
    for (const ptx::Operand& value : values)
        step.inputs.push_back(builder.read(value, type));
    builder.add(std::move(step));
}
} // namespace

bool lowerTexture(Builder& builder, Instruction& instruction) {
    if (isOneOf(instruction.name(), "tex tld4"))
        lowerFetch(builder, instruction);
    else if (isOneOf(instruction.name(), "suld sust"))
        lowerSurfaceAccess(builder, instruction);
    else
        return false;
    return true;
}
} // namespace wb::sim
