#pragma once
#include "core/support/Files.h"

#include <QStringConverter>

namespace wb {
/// A source file's text, with what it takes to write the same bytes again.
struct TextFile {
    QString text;
    QStringConverter::Encoding encoding = QStringConverter::Utf8;
    bool hasBom = false;

    /// What is not valid Unicode is taken as Latin-1, in which every byte survives.
    static Result<TextFile> read(const Path& path);
    /// Fails, and leaves the file alone, if the encoding cannot hold the text.
    Result<> write(const Path& path) const;
};
} // namespace wb
