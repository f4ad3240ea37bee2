#include "core/launch/Contents.h"

#include "core/support/Text.h"

#include <algorithm>
#include <array>
#include <ranges>

namespace wb {
namespace {
constexpr std::array<std::string_view, 10> kindNames{"empty",   "zeros", "ones",    "iota",     "random",
                                                     "formula", "rings", "checker", "gradient", "clouds"};
constexpr std::array<std::string_view, 5> channelNames{"", "gray", "", "rgb", "rgba"};
constexpr std::array<std::string_view, 4> addressModeNames{"wrap", "clamp", "mirror", "border"};
constexpr std::string_view samplingWords = "wrap clamp mirror border point linear normalized unnormalized";

// Takes "name(" and ")" off the text, if they are there.
bool unwrap(std::string_view& text, std::string_view name) {
    if (name.empty() || !text.starts_with(name) || !text.substr(name.size()).starts_with('(') || !text.ends_with(')'))
        return false;
    text = trimmed(text.substr(name.size() + 1, text.size() - name.size() - 2));
    return true;
}
} // namespace

Result<Contents> Contents::parse(std::string_view text) {
    Contents contents;
    text = trimmed(text);
    if (const size_t open = text.rfind('['); text.ends_with(']') && open != std::string_view::npos) {
        for (const std::string_view extent : splitOutsideBrackets(text.substr(open + 1, text.size() - open - 2), ','))
            contents.extents.emplace_back(extent);
        text = trimmed(text.substr(0, open));
    }
    for (std::string_view mode = text.substr(0, text.find('(')); isOneOf(mode, samplingWords) && unwrap(text, mode);
         mode = text.substr(0, text.find('(')))
        contents.samplingModes.emplace_back(mode);
    contents.reading.loss = unwrap(text, "cast") ? Loss::Allow : Loss::Refuse;
    for (size_t channels = 0; channels < channelNames.size(); ++channels)
        contents.reading.channels = unwrap(text, channelNames[channels]) ? int(channels) : contents.reading.channels;

    const auto* name = std::ranges::find(kindNames, text.substr(0, text.find('(')));
    if (text.starts_with('@') || (text.starts_with('{') && text.ends_with('}'))) {
        contents.kind = text[0] == '@' ? Kind::File : Kind::Values;
        contents.detail = text.substr(1, text[0] == '@' ? text.size() : text.size() - 2);
    } else if (text == "keep") {
        contents.kind = Kind::Keep;
    } else if (name != kindNames.end() &&
               (text == *name ? *name != "formula" : isOneOf(*name, "random formula") && unwrap(text, *name))) {
        contents.kind = Kind(name - kindNames.begin());
        contents.detail = text == *name ? "" : text;
    } else {
        return badInput("'{:.60}' does not describe a buffer. Write empty[n], zeros[n], ones[n], iota[n], random[n], "
                        "formula(i*i)[n], {{1, 2, 3}} or @file.npy.",
                        text);
    }
    return contents;
}

std::string Contents::text() const {
    std::string head = kind == Kind::File     ? "@" + detail
                       : kind == Kind::Values ? "{" + detail + "}"
                       : kind == Kind::Keep
                           ? "keep"
                           : std::string(kindNames[size_t(kind)]) + (detail.empty() ? "" : "(" + detail + ")");
    if (reading.channels != 0)
        head = fmt::format("{}({})", channelNames[size_t(reading.channels)], head);
    if (reading.loss == Loss::Allow)
        head = "cast(" + head + ")";
    for (const std::string& mode : samplingModes | std::views::reverse)
        head = fmt::format("{}({})", mode, head);
    return extents.empty() ? head : head + "[" + joined(extents, ", ") + "]";
}

Sampling Contents::applyTo(Sampling sampling) const {
    for (const std::string& mode : samplingModes) {
        if (isOneOf(mode, "point linear"))
            sampling.filtersLinearly = mode == "linear";
        else if (isOneOf(mode, "normalized unnormalized"))
            sampling.normalizesCoordinates = mode == "normalized";
        else
            sampling.addressModes.fill(
                AddressMode(std::ranges::find(addressModeNames, mode) - addressModeNames.begin()));
    }
    return sampling;
}

std::vector<std::string> modesOf(const Sampling& sampling) {
    std::vector<std::string> modes;
    if (sampling.normalizesCoordinates)
        modes.emplace_back("normalized");
    if (sampling.filtersLinearly)
        modes.emplace_back("linear");
    if (sampling.addressModes[0] != AddressMode::Clamp)
        modes.emplace_back(addressModeNames[size_t(sampling.addressModes[0])]);
    return modes;
}
} // namespace wb
