#include "core/insight/Events.h"

#include "core/support/Text.h"

namespace wb {
namespace {
struct Layout {
    ElementType type;
    Shape shape; ///< Empty if it is not known.
};

const BufferRecipe* bufferOf(const Event& event, const Report& run) {
    const auto found = std::ranges::find(run.launch.buffers, event.memory, &BufferRecipe::name);
    return found != run.launch.buffers.end() && !event.isShared ? &*found : nullptr;
}

// Shared memory is often declared as bytes, or with a template's type. Then the instructions know better.
Layout sharedLayout(const std::string& name, Scalar used, const Report& run) {
    for (const Argument& shared : run.compilation.kernel->signature.sharedVariables)
        if (shared.name == name && shared.element.bytes >= bytesOf(used))
            return {shared.element, shared.innerShape};
    return {ElementType::of(used), {}};
}

Layout layoutOf(const Event& event, const Report& run) {
    if (const BufferRecipe* buffer = bufferOf(event, run))
        return {buffer->type, buffer->shape};
    return event.isShared ? sharedLayout(event.memory, event.scalar, run) : Layout{ElementType::of(event.scalar), {}};
}

std::string valueOf(const Event& event, const ElementType& type) {
    const auto* bytes = reinterpret_cast<const std::byte*>(event.bytes.data());
    const uint64_t end = event.offset + event.bytes.size();
    std::vector<std::string> values;
    std::string firstField;
    for (uint64_t start = event.offset / type.bytes * type.bytes; start < end; start += type.bytes)
        for (const Field& field : type.fields)
            if (const uint64_t at = start + field.offset; at >= event.offset && at + bytesOf(field.scalar) <= end) {
                firstField = values.empty() ? field.name : firstField;
                values.push_back(formatScalar(field.scalar, loadScalar(field.scalar, bytes + (at - event.offset))));
            }
    if (values.empty()) { // it has only some bytes of a number
        uint64_t bits = 0;
        std::memcpy(&bits, bytes, std::min(event.bytes.size(), sizeof bits));
        return fmt::format(", from its byte {}, = {:#x}", event.offset % type.bytes, bits);
    }
    const std::string part = values.size() < type.fields.size()   ? "." + firstField + (values.size() > 1 ? " on" : "")
                             : values.size() > type.fields.size() ? " on"
                                                                  : "";
    return part + " = " + (values.size() > 1 ? "(" + joined(values, ", ") + ")" : values[0]);
}
} // namespace

std::string nameOf(ThreadId thread, const Geometry& geometry) {
    return fmt::format("thread {} of block {}", formatPosition(geometry.block.position(thread.thread)),
                       formatPosition(geometry.grid.position(thread.block)));
}

std::string describe(const Event& event, const Report& run) {
    if (event.kind == Event::Kind::Line || event.kind == Event::Kind::Barrier)
        return event.kind == Event::Kind::Barrier ? "barrier" : "";
    const Layout layout = layoutOf(event, run);
    const uint64_t element = event.offset / layout.type.bytes;
    return fmt::format(
        "{} {}{}{}",
        event.kind == Event::Kind::Read    ? "read"
        : event.kind == Event::Kind::Write ? "wrote"
                                           : "updated",
        event.memory,
        formatIndex(layout.shape.empty() || element >= countOf(layout.shape) ? Shape{element + 1} : layout.shape,
                    element),
        valueOf(event, layout.type));
}

std::string describeValue(const Event& event, const Report& run) {
    const std::string value = valueOf(event, layoutOf(event, run).type);
    return value.substr(value.starts_with(" = ") ? 3 : value.starts_with(", ") ? 2 : 0);
}

ElementSets elementsReadIn(std::span<const Event> path, const Report& run) {
    ElementSets read;
    for (const Event& event : path)
        if (const BufferRecipe* buffer = event.kind == Event::Kind::Read ? bufferOf(event, run) : nullptr)
            for (uint64_t element = event.offset / buffer->type.bytes;
                 element * buffer->type.bytes < event.offset + event.bytes.size(); ++element)
                read[buffer->name].push_back(element);
    for (auto& [name, elements] : read) {
        std::ranges::sort(elements);
        elements.erase(std::unique(elements.begin(), elements.end()), elements.end());
    }
    return read;
}

std::vector<Buffer> sharedArraysAt(const Event& barrier, const Report& run) {
    std::vector<Buffer> arrays;
    for (const SharedSnapshot& snapshot : barrier.sharedArrays) {
        const Layout layout = sharedLayout(snapshot.name, snapshot.scalar, run);
        const uint64_t count = snapshot.bytes.size() / layout.type.bytes;
        auto array =
            Buffer::create(snapshot.name, layout.type,
                           !layout.shape.empty() && countOf(layout.shape) == count ? layout.shape : Shape{count});
        const auto written = SharedBytes::create(count);
        if (!array || !written)
            continue;
        std::memcpy(array->bytes.data(), snapshot.bytes.data(), array->bytes.size());
        array->written = *written;
        for (uint64_t byte = 0; byte < array->bytes.size(); ++byte)
            written->data()[byte / layout.type.bytes] |= std::byte(snapshot.written[byte]);
        arrays.push_back(*array);
    }
    return arrays;
}
} // namespace wb
