#include "app/document/TextFile.h"

#include "core/support/Limits.h"

namespace wb {
Result<TextFile> TextFile::read(const Path& path) {
    WB_TRY(bytes, readFile(path, limits::sourceBytes));
    const auto marked = QStringConverter::encodingForData(bytes);
    QStringDecoder decoder(marked.value_or(QStringConverter::Utf8), QStringConverter::Flag::Stateless);
    TextFile file{decoder(bytes), marked.value_or(QStringConverter::Utf8), marked.has_value()};
    if (decoder.hasError())
        file = {QString::fromLatin1(bytes.data(), qsizetype(bytes.size())), QStringConverter::Latin1, false};
    if (file.text.contains(QChar(0)))
        return badInput("{} is not a text file.", path.string());
    return file;
}

Result<> TextFile::write(const Path& path) const {
    QStringEncoder encoder(encoding, hasBom ? QStringConverter::Flag::WriteBom : QStringConverter::Flag::Default);
    const QByteArray bytes = encoder(text);
    if (encoder.hasError())
        return badInput("{} is not in UTF-8, and its encoding lacks some characters that the text now has. Remove "
                        "them, or use Save As, which writes a new file in UTF-8.",
                        path.string());
    return writeFile(path, {{bytes.data(), size_t(bytes.size())}});
}
} // namespace wb
