#pragma once
#include "core/program/Runtime.h"

namespace wb::libraries {
/// Device memory that a library is given: `rows` runs of `rowBytes`, `pitch` apart.
struct Operand {
    const char* name = "";
    const void* start = nullptr;
    uint64_t rowBytes = 0;
    uint64_t rows = 1;
    uint64_t pitch = 0;
    bool isRead = true;
    bool isWritten = false;

    uint64_t spanBytes() const { return rowBytes == 0 || rows == 0 ? 0 : (rows - 1) * pitch + rowBytes; }
};

/// Where the operands' bytes lie for the processor, in their order.
using Views = std::vector<std::byte*>;

/// Puts a library's work into a stream. Returns false, with a finding, if an operand does not lie within an allocation.
bool submit(const program::Call& call, cudaStream_t stream, std::vector<Operand> operands,
            std::function<void(const Views&)> work, bool waits = false);
/// For an argument that the library refuses. It is an error if the program drops the status.
void reportRefusal(const program::Call& call, const std::string& reason);
} // namespace wb::libraries
