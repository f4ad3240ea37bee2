#pragma once
#include "core/buffer/Buffer.h"
#include "core/support/Files.h"

namespace wb {
/// A PNG, JPEG or BMP as height × width × channels, without the last axis for one channel. `channels` 0 keeps the
/// file's own. With `asFloats` the values run from 0 to 1.
Result<Buffer> readPicture(const Path& path, int channels, bool asFloats);
/// Bytes are written as they are. Other types are spread from their least to their greatest value.
Result<> writePng(const Path& path, const Buffer& buffer);
} // namespace wb
