#pragma once
#include "core/buffer/Buffer.h"
#include "core/support/Files.h"

namespace wb {
/// Any byte order and either layout; records and complex numbers become fields.
Result<Buffer> readNpy(const Path& path);
/// The file's type and shape, with no bytes.
Result<Buffer> peekNpy(const Path& path);
/// Vectors get their components as the last axis, other structs become records, and bfloat16 becomes float32.
Result<> writeNpy(const Path& path, const Buffer& buffer);
} // namespace wb
