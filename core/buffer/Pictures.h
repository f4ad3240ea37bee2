#pragma once
#include "core/buffer/Buffer.h"
#include "core/support/Files.h"

namespace wb {
/// A PNG, JPEG or BMP as height × width × channels, without the last axis for one channel. `channels` 0 keeps the
/// file's own. With `asFloats` the values run from 0 to 1.
Result<Buffer> readPicture(const Path& path, int channels, bool asFloats);
/// Values from 0 to 255 are written as they are, and floats from 0 to 1 as that range. Any others are spread from their
/// least to their greatest.
Result<> writePng(const Path& path, const Buffer& buffer);
} // namespace wb
