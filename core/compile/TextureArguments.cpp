#include "core/compile/TextureArguments.h"

#include "core/ptx/Parser.h"
#include "core/support/Text.h"

#include <set>

namespace wb {
namespace {
struct Use {
    std::optional<std::pair<uint32_t, uint64_t>>
        parameter; ///< And the offset in it, if the handle comes straight from one.
    TextureView view;
    Scalar channel = Scalar::F32;
    size_t channels = 1;
};

TextureGeometry geometryOf(const std::vector<std::string_view>& modifiers) {
    using enum TextureGeometry;
    static const std::map<std::string_view, TextureGeometry> geometries{
        {"2d", Plane}, {"3d", Volume}, {"a1d", Lines}, {"a2d", Planes}, {"cube", Cube}, {"acube", Cubes}};
    for (const std::string_view modifier : modifiers)
        if (const auto found = geometries.find(modifier); found != geometries.end())
            return found->second;
    return modifiers[0] == "tex" && modifiers.back() == "s32" ? Memory : Line;
}

class UseFinder {
public:
    UseFinder(const ptx::Module& module, const ptx::Function& function) : m_module(module), m_function(function) {
        for (const ptx::Statement& statement : function.body)
            for (size_t index = 0; index < statement.operands.size(); ++index)
                note(statement, index);
    }

    void addTo(std::vector<Use>& uses) const {
        for (const ptx::Statement& statement : m_function.body) {
            const std::vector<std::string_view> modifiers = split(statement.opcode, '.');
            if (modifiers.size() > 3 && isOneOf(modifiers[0], "tex tld4 suld sust") && statement.operands.size() > 1)
                uses.push_back(useIn(statement, modifiers));
        }
    }

private:
    void note(const ptx::Statement& statement, size_t index) {
        const ptx::Operand& operand = statement.operands[index];
        const bool isTarget = index == 0 && operand.kind != ptx::Operand::Address;
        if (isTarget)
            m_definitions.emplace(operand.name, &statement);
        else
            m_read.insert(operand.name);
        for (const ptx::Operand& item : isTarget ? std::span<const ptx::Operand>() : operand.items)
            m_read.insert(item.name);
    }

    std::optional<std::pair<uint32_t, uint64_t>> parameterBehind(std::string_view handle) const {
        const auto definition = m_definitions.find(handle);
        if (!m_function.isKernel || definition == m_definitions.end() ||
            !definition->second->opcode.starts_with("ld.param"))
            return std::nullopt;
        const ptx::Operand& source = definition->second->operands.back();
        for (uint32_t index = 0; index < m_function.parameters.size(); ++index)
            if (m_module.variables[size_t(m_function.parameters[index])].name == source.name)
                return std::pair(index, source.bits);
        return std::nullopt;
    }

    // A surface holds bare bits. They are floats if the kernel has any.
    Scalar channelOfSurface(std::string_view type) const {
        const bool hasFloats = std::ranges::any_of(
            m_function.body, [](const ptx::Statement& statement) { return statement.opcode.ends_with(".f32"); });
        return type == "b8" ? Scalar::U8 : type == "b16" ? Scalar::U16 : hasFloats ? Scalar::F32 : Scalar::I32;
    }

    Use useIn(const ptx::Statement& statement, const std::vector<std::string_view>& modifiers) const {
        const bool isStore = modifiers[0] == "sust";
        const std::vector<ptx::Operand>& values = statement.operands[size_t(isStore)].items;
        Use use{.parameter = parameterBehind(statement.operands[size_t(!isStore)].name),
                .view = {.geometry = geometryOf(modifiers), .isSurface = modifiers[0].starts_with("su")}};
        const std::string_view type = modifiers[modifiers.size() - 2];
        if (use.view.isSurface) {
            use.channel = channelOfSurface(type);
            use.channels = std::max<size_t>(values.size(), 1) * (type == "b64" ? 2 : 1);
            return use;
        }
        use.channel = type == "f32" ? Scalar::F32 : type == "s32" ? Scalar::I32 : Scalar::U32;
        for (size_t index = 0; index < values.size(); ++index)
            if (modifiers[0] == "tex" && m_read.contains(values[index].name))
                use.channels = std::bit_ceil(index + 1);
        if (modifiers[0] == "tld4" && modifiers[1] != "r")
            use.channels = 4;
        return use;
    }

    const ptx::Module& m_module;
    const ptx::Function& m_function;
    std::map<std::string_view, const ptx::Statement*> m_definitions;
    std::set<std::string_view> m_read;
};

// Only if all the file's textures agree, since nothing tells which of them the kernel gets.
Sampling samplingInHostCode(const Translation& translation) {
    std::set<std::string_view> words;
    std::set<bool> normalizations;
    for (const UserFile& file : translation.files())
        for (size_t at = 0; at + 2 < file.code.size(); ++at) {
            words.insert(file.code[at].text);
            if (file.code[at] == "normalizedCoords" && file.code[at + 1] == "=")
                normalizations.insert(!isOneOf(file.code[at + 2].text, "0 false"));
        }
    Sampling sampling{.filtersLinearly =
                          words.contains("cudaFilterModeLinear") && !words.contains("cudaFilterModePoint"),
                      .normalizesCoordinates = normalizations == std::set{true}};
    for (const auto& [name, mode] : {std::pair("cudaAddressModeWrap", AddressMode::Wrap),
                                     {"cudaAddressModeMirror", AddressMode::Mirror},
                                     {"cudaAddressModeBorder", AddressMode::Border}})
        if (words.contains(name) && !words.contains("cudaAddressModeClamp"))
            sampling.addressModes.fill(mode);
    return sampling;
}

ElementType texelOf(Scalar channel, size_t channels) {
    ElementType texel = ElementType::of(channel);
    if (channels == 1)
        return texel;
    texel = {.name = fmt::format("{}{}", replaced(texel.name, "unsigned ", "u"), channels),
             .bytes = uint32_t(texel.bytes * channels),
             .fields = {}};
    for (size_t index = 0; index < channels; ++index)
        texel.fields.push_back({std::string(1, "xyzw"[index]), channel, uint32_t(index * bytesOf(channel))});
    return texel;
}
} // namespace

void addTextures(std::string_view ptx, const std::string& symbol, const Translation& translation,
                 Signature& signature) {
    if (!contains(ptx, "\ttex.") && !contains(ptx, "\ttld4.") && !contains(ptx, "\tsu"))
        return;
    const Result<ptx::Module> module = ptx::parse(ptx);
    std::vector<Use> uses;
    for (const ptx::Function& function : module ? std::span(module->functions) : std::span<const ptx::Function>())
        if (!function.isKernel || function.name == symbol)
            UseFinder(*module, function).addTo(uses);
    for (Argument& argument : signature.arguments) {
        const std::optional<std::pair<uint32_t, uint64_t>> place(std::in_place, argument.parameter, argument.offset);
        const bool isTraced = std::ranges::count(uses, place, &Use::parameter) > 0;
        const bool isSurface = contains(argument.declaration, "SurfaceObject");
        if (argument.kind != Argument::Kind::Scalar ||
            !(isTraced || isSurface || contains(argument.declaration, "TextureObject")))
            continue;
        std::optional<Use> widest;
        for (const Use& use : uses)
            if (isTraced ? use.parameter == place : !use.parameter && use.view.isSurface == isSurface)
                widest = widest && widest->channels >= use.channels ? widest : use;
        if (!widest)
            continue;
        argument.kind = Argument::Kind::Buffer;
        argument.isConst = !widest->view.isSurface;
        argument.element = texelOf(widest->channel, std::min<size_t>(widest->channels, 4));
        argument.texture = widest->view;
        if (widest->view.isSurface || widest->view.geometry == TextureGeometry::Memory)
            continue;
        argument.texture->sampling = samplingInHostCode(translation);
        argument.texture->sampling.filtersLinearly &= isFloat(widest->channel);
    }
}
} // namespace wb
