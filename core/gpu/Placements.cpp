#include "core/gpu/Placements.h"

#include "core/gpu/Poison.h"

namespace wb {
Result<DeviceAddress> Placements::place(const Buffer& buffer, uint64_t inputId) {
    const auto allocate = [&] { return m_memory.allocate(buffer.name, buffer.bytes.size(), buffer.type.bytes); };
    WB_TRY(address, allocate().or_else([&](const Error&) { // what is kept only saves time
        for (const auto& [id, copy] : std::exchange(m_kept, {}))
            m_driver.free(copy);
        return allocate();
    }));
    const Placed& placed = m_placed.emplace_back(Placed{buffer, address, inputId, true});
    WB_CHECK(fill(placed));
    if (inputId != 0 && !m_kept.contains(inputId))
        keep(placed);
    return address;
}

Result<> Placements::placeVariable(DeviceAddress address, const Buffer& buffer, bool overwrite) {
    const Placed& placed = m_placed.emplace_back(Placed{buffer, address});
    return overwrite ? fill(placed) : download(address, buffer); // so that it can be restored
}

void Placements::keep(const Placed& placed) {
    const size_t bytes = placed.buffer.bytes.size();
    if (DeviceAddress copy = 0; m_driver.allocate(&copy, bytes) == Driver::success &&
                                m_driver.copy(copy, placed.address, bytes) == Driver::success)
        m_kept[placed.inputId] = copy;
}

Result<> Placements::fill(const Placed& placed) const {
    const SharedBytes& bytes = placed.buffer.bytes;
    if (placed.buffer.written)
        return fillWithWord(m_driver, placed.address, bytes.size(), poisonWord);
    if (const auto kept = m_kept.find(placed.inputId); kept != m_kept.end())
        return m_driver.check(m_driver.copy(placed.address, kept->second, bytes.size()), "copy " + placed.buffer.name);
    bytes.prefault();
    return bytes.size() == 0 ? Result<>()
                             : m_driver.check(m_driver.upload(placed.address, bytes.data(), bytes.size()),
                                              "upload " + placed.buffer.name);
}

Result<> Placements::download(DeviceAddress address, const Buffer& buffer) const {
    buffer.bytes.prefault();
    return buffer.bytes.size() == 0
               ? Result<>()
               : m_driver.check(m_driver.download(buffer.bytes.data(), address, buffer.bytes.size()),
                                "read back " + buffer.name);
}

Result<> Placements::restore() const {
    for (const Placed& placed : m_placed)
        WB_CHECK(fill(placed));
    return {};
}

Result<std::vector<Buffer>> Placements::readBack() {
    std::vector<Buffer> changed;
    for (const auto& [buffer, address, inputId, isOwned] : m_placed) {
        if (inputId == 0) {
            WB_CHECK(download(address, buffer));
            if (buffer.written)
                markUnpoisoned(buffer);
            continue;
        }
        const auto kept = m_kept.find(inputId);
        WB_TRY(differs, kept != m_kept.end() ? m_comparer.differ(address, kept->second, buffer.bytes.size()) : true);
        if (differs) {
            WB_TRY(result, Buffer::create(buffer.name, buffer.type, buffer.shape));
            WB_CHECK(download(address, result));
            changed.push_back(result);
        }
    }
    return changed;
}

void Placements::forgetOthers() {
    std::erase_if(m_kept, [&](const auto& kept) {
        return std::ranges::count(m_placed, kept.first, &Placed::inputId) == 0 &&
               m_driver.free(kept.second) == Driver::success;
    });
}

Result<> Placements::releaseAll() {
    if (!m_placed.empty())
        forgetOthers();
    for (const Placed& placed : std::exchange(m_placed, {}))
        if (placed.isOwned)
            WB_CHECK(m_memory.release(placed.address));
    return {};
}
} // namespace wb
