#pragma once
#include "core/buffer/Conversion.h"
#include "core/support/Files.h"

namespace wb {
struct FileReading {
    Loss loss = Loss::Refuse;
    int channels = 0; ///< Of a picture that goes into plain scalars; 0 if the user has not said.
};

/// The format follows the ending: .npy; .csv, .tsv or .txt; .png, .jpg or .bmp; .raw, .bin or .dat for bare bytes.
Result<Buffer> loadBuffer(const Path& path, const ElementType& type, const FileReading& reading = {});
/// The shape that loadBuffer would give. It reads no more of the file than it must.
Result<Shape> shapeOfFile(const Path& path, const ElementType& type, const FileReading& reading = {});
Result<> saveBuffer(const Path& path, const Buffer& buffer);
/// Fails unless saveBuffer knows the ending.
Result<> checkSavable(const Path& path);
/// The number of channels of a picture file, or 0 for any other file.
int channelsOfPicture(const Path& path);
} // namespace wb
