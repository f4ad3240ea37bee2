#include "core/engine/Inputs.h"

#include "core/support/Memory.h"
#include "core/support/Text.h"

#include <atomic>

namespace wb {
namespace {
constexpr uint64_t mostBlankBytes = 32 << 20;

std::string keyOf(const BufferRecipe& recipe) {
    std::string key = fmt::format("{}\n{}\n{}\n{}\n", recipe.name, recipe.contents.text(), formatShape(recipe.shape),
                                  recipe.type.bytes);
    key += recipe.type.name;
    for (const Field& field : recipe.type.fields)
        key += fmt::format("\n{} {} {}", field.name, nameOf(field.scalar), field.offset);
    for (const auto& [name, value] : recipe.names)
        key += fmt::format("\n{}={}", name, value);
    return recipe.contents.kind == Contents::Kind::File ? key + stampOf(recipe.contents.detail) : key;
}

uint64_t bytesOf(const Launch& launch) {
    uint64_t bytes = 0;
    for (const BufferRecipe& recipe : launch.buffers)
        bytes += countOf(recipe.shape) * recipe.type.bytes;
    return bytes;
}

uint64_t memoryFor(uint64_t bytes) {
    return bytes > (64 << 20) ? availableMemoryBytes() : UINT64_MAX; // asking would slow small runs down
}

const Argument& argumentFor(const Signature& signature, const BufferRecipe& recipe) {
    return *std::ranges::find(signature.arguments, recipe.name, &Argument::name);
}
} // namespace

Result<> checkFitsMemory(const Launch& launch) {
    if (const uint64_t needed = bytesOf(launch), available = memoryFor(needed); needed > available)
        return fail(ErrorCode::Unavailable, "The buffers need {}, and only {} of memory is free.",
                    readableBytes(needed), readableBytes(available));
    return {};
}

Result<KeptInputs> keepInputs(const Signature& signature, const Launch& launch, bool isForGpu,
                              const KeptInputs& earlier) {
    static std::atomic<uint64_t> latestId = 0;
    KeptInputs kept;
    const uint64_t needed = bytesOf(launch);
    uint64_t room = memoryFor(needed) > 4 * needed ? limits::keptInputBytes : 0;
    for (const BufferRecipe& recipe : launch.buffers) {
        const uint64_t bytes = countOf(recipe.shape) * recipe.type.bytes;
        const bool costsNothing = recipe.contents.kind == Contents::Kind::Empty ||
                                  (recipe.contents.kind == Contents::Kind::Zeros && !isForGpu);
        if (costsNothing || bytes > room || argumentFor(signature, recipe).kind == Argument::Kind::Variable)
            continue;
        room -= bytes;
        const std::string key = keyOf(recipe);
        if (const auto known = earlier.find(key); known != earlier.end()) {
            kept.insert(*known);
            continue;
        }
        WB_TRY(buffer, makeBuffer(recipe).map_error(about(recipe.name)));
        kept[key] = {buffer, ++latestId};
    }
    return kept;
}

KeptInputs blanksFor(const Launch& launch, KeptInputs unused) {
    KeptInputs blanks;
    uint64_t room = mostBlankBytes;
    for (const BufferRecipe& recipe : launch.buffers) {
        const uint64_t bytes = countOf(recipe.shape) * recipe.type.bytes;
        if (recipe.contents.kind != Contents::Kind::Empty || bytes > room)
            continue;
        room -= bytes;
        if (blanks.insert(unused.extract(keyOf(recipe))).inserted)
            continue;
        if (const Result<Buffer> blank = makeBuffer(recipe)) {
            blank->bytes.prefault();
            blank->written.prefault();
            blanks[keyOf(recipe)] = {*blank};
        }
    }
    return blanks;
}

Result<BoundCall> boundCallOf(const CompiledKernel& kernel, const Launch& launch, const KeptInputs& kept) {
    BoundCall bound{{kernel.symbol, launch.geometry, packParameters(kernel.signature, launch), {}}, {}};
    for (const BufferRecipe& recipe : launch.buffers) {
        const Argument& argument = argumentFor(kernel.signature, recipe);
        const bool isVariable = argument.kind == Argument::Kind::Variable;
        const auto known = isVariable ? kept.end() : kept.find(keyOf(recipe));
        WB_TRY(buffer, known != kept.end() ? known->second.buffer : makeBuffer(recipe).map_error(about(recipe.name)));
        if (isVariable) // it always holds something
            buffer.written = {};
        bound.bindings.push_back({buffer, argument.parameter, argument.offset, argument.symbol,
                                  recipe.contents.kind != Contents::Kind::Keep,
                                  known != kept.end() ? known->second.id : 0});
        if (std::optional<TextureView>& view = bound.bindings.back().texture = argument.texture)
            view->sampling = recipe.contents.applyTo(view->sampling);
    }
    return bound;
}

std::vector<Buffer> buffersOf(const BoundCall& call, const std::vector<Buffer>& changedInputs) {
    std::vector<Buffer> buffers;
    for (const Binding& binding : call.bindings) {
        const auto changed = std::ranges::find(changedInputs, binding.buffer.name, &Buffer::name);
        buffers.push_back(changed != changedInputs.end() ? *changed : binding.buffer);
    }
    return buffers;
}

Result<> copyKeptInputs(BoundCall& call) {
    for (Binding& binding : call.bindings)
        if (std::exchange(binding.inputId, 0) != 0) {
            WB_TRY(copy, binding.buffer.bytes.copy());
            binding.buffer.bytes = copy;
        }
    return {};
}
} // namespace wb
