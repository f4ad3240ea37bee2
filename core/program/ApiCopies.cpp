// The runtime's calls that copy and fill.
#include "core/program/Arrays.h"

using namespace wb;
using namespace wb::program;

namespace {
using Forward = std::function<cudaError_t()>;

Transfer lineOf(const void* to, const void* from, size_t bytes, cudaMemcpyKind direction) {
    return {.to = {to}, .from = Rows{from}, .extent = {bytes, 1, 1}, .direction = direction};
}

Transfer planeOf(Rows to, Rows from, size_t widthBytes, size_t height, cudaMemcpyKind direction) {
    return {.to = to, .from = from, .extent = {widthBytes, height, 1}, .direction = direction};
}

Transfer inStream(cudaStream_t stream, Transfer wanted) {
    wanted.stream = stream;
    wanted.isAsync = true;
    return wanted;
}

cudaError_t fill(const Call& call, Transfer wanted, int value, const Forward& forward) {
    const Block* block = call->memory.find(wanted.to.start);
    const ElementType* type = block && block->hasType ? &call->memory.timeline.allocations[block->index].type : nullptr;
    // Bytes that give a useful element when repeated: 0, -1, and the large values 0x3f3f3f3f and 0x7f7f7f7f.
    const bool isMeantForElements =
        value > 0xff ? uint32_t(value) != uint8_t(value) * 0x01010101U : value > 0 && value < 0x10;
    if (type && isMeantForElements && bytesOf(type->fields[0].scalar) > 1)
        call->report({.id = FindingId::WideFill,
                      .severity = isFloat(type->fields[0].scalar) || value > 0xff ? Severity::Warning : Severity::Note,
                      .location = call.location(),
                      .message = fmt::format("{} sets each byte of {} to {}, not each {} to {}.", call.name(),
                                             call->memory.nameOf(*block), uint8_t(value), type->name, value)});
    wanted.value = uint8_t(value);
    return transfer(call, wanted, forward);
}

// `wanted` has the variable's shadow on its side, which the address of its block replaces.
cudaError_t copySymbol(const Call& call, Transfer wanted, bool isTarget, size_t offset, const Forward& forward) {
    if (call->gpu && call->isPoisoned())
        return call.forward(forward);
    Rows& side = isTarget || !wanted.from ? wanted.to : *wanted.from;
    const Block* block = blockOfSymbol(call, side.start);
    if (!block)
        return cudaErrorInvalidSymbol;
    if (offset > block->bytes)
        return call.fail(cudaErrorInvalidValue, fmt::format("{} starts at byte {} of a variable that has {}.",
                                                            call.name(), offset, block->bytes));
    side.start = reinterpret_cast<const void*>(block->address + offset);
    return transfer(call, wanted, forward);
}

cudaError_t copyVolume(const Call& call, const cudaMemcpy3DParms& copy, std::optional<cudaStream_t> stream,
                       const Forward& forward) {
    if (call->gpu && (copy.srcArray || copy.dstArray)) {
        call->memory.seesEveryWrite = false;
        return call.forward(forward);
    }
    return transfer(call, stream ? inStream(*stream, transferOf(copy)) : transferOf(copy), forward);
}
} // namespace

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind direction) {
    return transfer(Call(), lineOf(to, from, bytes, direction),
                    [&] { return WB_NVIDIAS(cudaMemcpy)(to, from, bytes, direction); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind direction, cudaStream_t stream) {
    const Call call;
    return transfer(call, inStream(stream, lineOf(to, from, bytes, direction)),
                    [&] { return WB_NVIDIAS(cudaMemcpyAsync)(to, from, bytes, direction, call.meant(stream)); });
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t widthBytes, size_t height,
                         cudaMemcpyKind direction) {
    return transfer(Call(), planeOf({to, toPitch}, {from, fromPitch}, widthBytes, height, direction), [&] {
        return WB_NVIDIAS(cudaMemcpy2D)(to, toPitch, from, fromPitch, widthBytes, height, direction);
    });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t widthBytes,
                              size_t height, cudaMemcpyKind direction, cudaStream_t stream) {
    const Call call;
    return transfer(call, inStream(stream, planeOf({to, toPitch}, {from, fromPitch}, widthBytes, height, direction)),
                    [&] {
                        return WB_NVIDIAS(cudaMemcpy2DAsync)(to, toPitch, from, fromPitch, widthBytes, height,
                                                             direction, call.meant(stream));
                    });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
    return copyVolume(Call(), *copy, std::nullopt, [&] { return WB_NVIDIAS(cudaMemcpy3D)(copy); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
    const Call call;
    return copyVolume(call, *copy, stream, [&] { return WB_NVIDIAS(cudaMemcpy3DAsync)(copy, call.meant(stream)); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind direction) {
    return copySymbol(Call(), lineOf(symbol, from, bytes, direction), true, offset,
                      [&] { return WB_NVIDIAS(cudaMemcpyToSymbol)(symbol, from, bytes, offset, direction); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind direction, cudaStream_t stream) {
    const Call call;
    return copySymbol(call, inStream(stream, lineOf(symbol, from, bytes, direction)), true, offset, [&] {
        return WB_NVIDIAS(cudaMemcpyToSymbolAsync)(symbol, from, bytes, offset, direction, call.meant(stream));
    });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind direction) {
    return copySymbol(Call(), lineOf(to, symbol, bytes, direction), false, offset,
                      [&] { return WB_NVIDIAS(cudaMemcpyFromSymbol)(to, symbol, bytes, offset, direction); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind direction, cudaStream_t stream) {
    const Call call;
    return copySymbol(call, inStream(stream, lineOf(to, symbol, bytes, direction)), false, offset, [&] {
        return WB_NVIDIAS(cudaMemcpyFromSymbolAsync)(to, symbol, bytes, offset, direction, call.meant(stream));
    });
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
    const Call call;
    const Block* block = blockOfSymbol(call, symbol);
    *address = block ? reinterpret_cast<void*>(block->address) : nullptr;
    return block ? call->status() : cudaErrorInvalidSymbol;
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
    return fill(Call(), {.to = {to}, .extent = {bytes, 1, 1}}, value,
                [&] { return WB_NVIDIAS(cudaMemset)(to, value, bytes); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
    const Call call;
    return fill(call, inStream(stream, {.to = {to}, .extent = {bytes, 1, 1}}), value,
                [&] { return WB_NVIDIAS(cudaMemsetAsync)(to, value, bytes, call.meant(stream)); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t widthBytes, size_t height) {
    return fill(Call(), {.to = {to, pitch}, .extent = {widthBytes, height, 1}}, value,
                [&] { return WB_NVIDIAS(cudaMemset2D)(to, pitch, value, widthBytes, height); });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t widthBytes, size_t height,
                              cudaStream_t stream) {
    const Call call;
    return fill(call, inStream(stream, {.to = {to, pitch}, .extent = {widthBytes, height, 1}}), value, [&] {
        return WB_NVIDIAS(cudaMemset2DAsync)(to, pitch, value, widthBytes, height, call.meant(stream));
    });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
    return fill(Call(), {.to = Rows::of(to), .extent = extent}, value,
                [&] { return WB_NVIDIAS(cudaMemset3D)(to, value, extent); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
    const Call call;
    return fill(call, inStream(stream, {.to = Rows::of(to), .extent = extent}), value,
                [&] { return WB_NVIDIAS(cudaMemset3DAsync)(to, value, extent, call.meant(stream)); });
}
