#include "core/launch/Evaluation.h"

#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <cmath>

namespace wb {
// While a value is being worked out, its entry says that it depends on itself.
template <typename T, typename Compute>
Result<T> Evaluation::once(std::map<std::string, Result<T>>& known, const std::string& key, Compute compute) {
    const auto [entry, isNew] =
        known.try_emplace(key, badInput("{} depends on itself.", replaced(replaced(key, "<", "The "), ">", "")));
    if (isNew)
        entry->second = compute();
    return entry->second;
}

Result<Exact> Evaluation::value(std::string_view expression) {
    return evaluate(expression, [this](const std::string& name) { return lookUp(name); });
}

Result<double> Evaluation::lookUp(const std::string& name) {
    const auto argumentNamed = [&](const std::string& wanted) {
        const auto found = std::ranges::find(m_signature.arguments, wanted, &Argument::name);
        return found != m_signature.arguments.end() ? &*found : nullptr;
    };
    if (const Argument* argument = argumentNamed(name); argument && argument->kind == Argument::Kind::Scalar)
        return scalar(*argument).map([](Exact exact) { return double(exact); });
    if (const auto constant = m_signature.hints.constants.find(name); constant != m_signature.hints.constants.end())
        return constant->second;
    if (m_spec.arguments.contains(name) && !argumentNamed(name)) // a size that the launch itself names
        return once(m_scalars, name, [&] { return value(m_spec.text(name)); }).map([](Exact exact) {
            return double(exact);
        });
    const size_t dot = std::min(name.rfind('.'), name.size());
    const std::string owner = name.substr(0, dot);
    const std::string member = name.substr(dot);
    if (isOneOf(owner, "grid block gridDim blockDim") && isOneOf(member, ".x .y .z"))
        return extent(owner[0] == 'g' ? field::grid : field::block).map([&](Dim3 size) {
            return double(size[size_t(member[1] - 'x')]);
        });
    if (const Argument* buffer = argumentNamed(owner);
        buffer && buffer->kind != Argument::Kind::Scalar && isOneOf(member, ".size .width .height .depth"))
        return shapeOf(*buffer).map([&](const Shape& shape) {
            const size_t fromEnd = member == ".width" ? 1 : member == ".height" ? 2 : 3;
            return double(member == ".size"         ? countOf(shape)
                          : fromEnd <= shape.size() ? shape[shape.size() - fromEnd]
                                                    : 1);
        });
    const std::optional<size_t> axis =
        member.starts_with(".size") ? parseNumber<size_t>(member.substr(5)) : std::nullopt;
    if (const Argument* buffer = argumentNamed(owner); buffer && buffer->kind != Argument::Kind::Scalar && axis)
        return shapeOf(*buffer).map(
            [&](const Shape& shape) { return double(*axis < shape.size() ? shape[*axis] : 1); });
    return badInput("{} is neither a number among the arguments nor a constant of the kernel.", name);
}

Result<Exact> Evaluation::scalar(const Argument& argument) {
    return once(m_scalars, argument.name, [&]() -> Result<Exact> {
        const std::string text = m_spec.text(argument.name);
        WB_TRY(number, value(text));
        const Scalar type = argument.element.fields[0].scalar;
        if (!isFloat(type) && std::fabs(number) > 0x1p53L && !parseLiteral(text))
            return badInput("An expression is exact only up to 2^53. Write this number out.");
        std::array<std::byte, 8> bytes{};
        WB_CHECK(storeScalar(type, bytes.data(), number));
        return number;
    });
}

Result<uint64_t> Evaluation::wholeNumber(std::string_view expression, uint64_t most) {
    WB_TRY(number, value(expression));
    if (!(number >= 0 && number <= most))
        return badInput("{} is {:g}; it must be between 0 and {}.", expression, number, most);
    if (number != std::floor(number))
        return badInput("{} is {:g}, which is not a whole number. Write ceil({}) or floor({}).", expression, number,
                        expression, expression);
    return uint64_t(number);
}

Result<Dim3> Evaluation::extent(const std::string& key) {
    return once(m_extents, key, [&]() -> Result<Dim3> {
        const std::string text = replaced(m_spec.text(key), "×", ",");
        const auto parts = splitOutsideBrackets(text, ',');
        if (parts.size() > 3)
            return badInput("There are three axes at most: X, Y, Z.");
        std::array<uint32_t, 3> sizes{1, 1, 1};
        for (size_t axis = 0; axis < parts.size(); ++axis) {
            WB_TRY(size, wholeNumber(parts[axis], UINT32_MAX));
            sizes[axis] = uint32_t(size);
        }
        return Dim3{sizes[0], sizes[1], sizes[2]};
    });
}

Result<Contents> Evaluation::contentsOf(const Argument& buffer) const {
    WB_TRY(contents, Contents::parse(m_spec.text(buffer.name)));
    if (contents.kind == Contents::Kind::File)
        contents.detail = (m_folder / contents.detail).string();
    if (contents.kind == Contents::Kind::Keep && buffer.kind != Argument::Kind::Variable)
        return badInput("Only a __device__ or __constant__ variable has contents to keep.");
    return contents;
}

Result<Shape> Evaluation::shapeOf(const Argument& buffer) {
    return once(m_shapes, buffer.name, [&]() -> Result<Shape> {
        WB_TRY(contents, contentsOf(buffer));
        Shape shape;
        for (const std::string& expression : contents.extents) {
            WB_TRY(size, wholeNumber(expression, uint64_t(1) << 53));
            shape.push_back(size);
        }
        if (buffer.kind == Argument::Kind::Variable) {
            const Shape declared = buffer.innerShape.empty() ? Shape{1} : buffer.innerShape;
            if (!shape.empty() && countOf(shape) != countOf(declared))
                return badInput("The variable is declared with {} elements.", formatShape(declared));
            return shape.empty() ? declared : shape;
        }
        if (shape.empty() && (contents.kind == Contents::Kind::File || contents.kind == Contents::Kind::Values))
            return ownShapeOf(contents, buffer.element);
        return shape.empty() ? badInput("It needs a size, as in {}[1000].", contents.text()) : Result<Shape>(shape);
    });
}

Result<BufferRecipe> Evaluation::recipeOf(const Argument& buffer) {
    WB_TRY(contents, contentsOf(buffer));
    WB_TRY(shape, shapeOf(buffer));
    WB_CHECK(Buffer::checkSize(buffer.element, shape));
    if (buffer.rank > 0 && shape.size() != buffer.rank)
        return badInput("The kernel indexes it with {}, and this shape has {}.", counted(buffer.rank, "subscript"),
                        shape.size());
    if (!buffer.texture && !contents.samplingModes.empty())
        return badInput("{}(...) is for textures, and this is a plain buffer.", contents.samplingModes[0]);
    BufferRecipe recipe{buffer.name, buffer.element, contents, shape, buffer.isConst, {}};
    WB_CHECK(bindNames(recipe, [this](const std::string& name) { return lookUp(name); }));
    return recipe;
}

Launch Evaluation::launch() {
    Launch launch;
    const auto note = [&](const std::string& key, const auto& result) {
        if (!result)
            launch.errors[key] = result.error().message;
    };
    for (const Argument& argument : m_signature.arguments) {
        if (argument.kind == Argument::Kind::Scalar)
            note(argument.name, scalar(argument).map([&](Exact number) { launch.scalars[argument.name] = number; }));
        else if (launch.buffers.size() == limits::buffersPerLaunch)
            launch.errors[argument.name] =
                fmt::format("A launch can have {} buffers at most.", limits::buffersPerLaunch);
        else
            note(argument.name,
                 recipeOf(argument).map([&](const BufferRecipe& recipe) { launch.buffers.push_back(recipe); }));
    }
    for (const auto& [name, text] : m_spec.arguments)
        if (std::ranges::count(m_signature.arguments, name, &Argument::name) == 0 &&
            std::ranges::count(m_signature.constants, name, &Constant::name) == 0)
            note(name, lookUp(name).map([&, &key = name](double number) { launch.scalars[key] = number; }));
    note(field::block, extent(field::block).map([&](Dim3 size) { launch.geometry.block = size; }));
    note(field::grid, extent(field::grid).map([&](Dim3 size) { launch.geometry.grid = size; }));
    note(field::shared,
         wholeNumber(m_spec.shared, UINT32_MAX).map([&](uint64_t bytes) { launch.geometry.sharedBytes = bytes; }));
    return launch;
}

std::vector<std::vector<std::byte>> packParameters(const Signature& signature, const Launch& launch) {
    std::vector<std::vector<std::byte>> parameters(signature.parameterBytes.begin(), signature.parameterBytes.end());
    for (const Argument& argument : signature.arguments)
        if (argument.kind == Argument::Kind::Scalar) // evaluation has checked that it fits
            std::ignore =
                storeScalar(argument.element.fields[0].scalar, parameters[argument.parameter].data() + argument.offset,
                            launch.scalars.at(argument.name));
    for (const BufferRecipe& recipe : launch.buffers) {
        const Argument& accessor = *std::ranges::find(signature.arguments, recipe.name, &Argument::name);
        uint64_t stride = 1;
        for (size_t axis = accessor.rank; axis-- > 0; stride *= recipe.shape[axis]) {
            std::byte* extent = parameters[accessor.parameter].data() + sizeof(void*) + axis * accessor.extentBytes;
            std::memcpy(extent, &recipe.shape[axis], accessor.extentBytes);
            std::memcpy(extent + size_t(accessor.rank) * accessor.extentBytes, &stride, accessor.extentBytes);
        }
    }
    return parameters;
}
} // namespace wb
