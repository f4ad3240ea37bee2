#pragma once
#include <QString>

#include <string_view>

namespace wb {
inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), qsizetype(text.size()));
}

/// For rich-text labels, so that the user's text stays text.
inline QString escaped(std::string_view text) {
    return qt(text).toHtmlEscaped();
}

/// A tool tip guesses whether it is rich text, so it is told.
inline QString plainTip(std::string_view text) {
    return text.empty() ? QString() : "<p style='white-space:pre-wrap'>" + escaped(text) + "</p>";
}
} // namespace wb
