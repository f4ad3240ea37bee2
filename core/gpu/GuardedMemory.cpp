#include "core/gpu/GuardedMemory.h"

#include "core/gpu/Poison.h"
#include "core/support/Text.h"

#include <set>

namespace wb {
namespace {
constexpr uint64_t driverAlignment = 512;
constexpr uint64_t widestZone = 32 << 10;
/// A NaN. Its lowest byte differs between allocations, so that copying one zone into another shows too.
constexpr uint32_t guardWord = 0x7ff7'be00;
} // namespace

Result<DeviceAddress> GuardedMemory::allocate(const std::string& name, uint64_t bytes, uint32_t elementBytes) {
    const uint64_t zoneBytes = std::min(bytes / driverAlignment * driverAlignment + driverAlignment, widestZone);
    const Guarded guarded{name, bytes, elementBytes, zoneBytes, guardWord | ++m_count};
    DeviceAddress start = 0;
    WB_CHECK(m_driver.check(m_driver.allocate(&start, std::max(bytes + 2 * zoneBytes + sizeof guardWord, bytes)),
                            fmt::format("allocate {} for {}", readableBytes(bytes), name)));
    m_live[start + zoneBytes] = guarded;
    return fillZones(start + zoneBytes, guarded).map([&] { return start + zoneBytes; });
}

Result<> GuardedMemory::release(DeviceAddress address) {
    return m_driver.check(m_driver.free(address - m_live.extract(address).mapped().zoneBytes), "free memory");
}

Result<> GuardedMemory::fillZones(DeviceAddress address, const Guarded& guarded) const {
    WB_CHECK(fillWithWord(m_driver, address - guarded.zoneBytes, guarded.zoneBytes, guarded.word));
    return fillWithWord(m_driver, address + guarded.bytes, guarded.zoneBytes, guarded.word);
}

Result<std::optional<Finding>> GuardedMemory::checkZone(DeviceAddress address, const Guarded& guarded,
                                                        bool isBefore) const {
    const int64_t start = isBefore ? -int64_t(guarded.zoneBytes) : int64_t(guarded.bytes);
    std::vector<std::byte> zone(guarded.zoneBytes);
    WB_CHECK(m_driver.check(m_driver.download(zone.data(), address + uint64_t(start), zone.size()),
                            "check " + guarded.name));
    const int64_t unit = std::max(guarded.elementBytes, 1U);
    std::set<int64_t> strays;
    for (int64_t offset = start; const std::byte byte : zone) {
        if (byte != byteOfWord(guarded.word, uint64_t(offset)))
            strays.insert(offset >= 0 ? offset / unit : (offset + 1) / unit - 1);
        ++offset;
    }
    if (strays.empty())
        return std::nullopt;
    const int64_t nearest = isBefore ? *strays.rbegin() : *strays.begin();
    std::string message =
        guarded.elementBytes == 0
            ? fmt::format("A kernel wrote byte {} of {}, which has {} bytes.", nearest, guarded.name, guarded.bytes)
            : fmt::format("The kernel wrote {0}[{1}], but {0} has {2} elements.", guarded.name, nearest,
                          guarded.bytes / unit);
    if (strays.size() > 1)
        message += fmt::format(" It wrote {} on that side.",
                               counted(strays.size() - 1, guarded.elementBytes == 0 ? "more byte" : "more element"));
    return Finding{.id = FindingId::OutOfBounds,
                   .message = message,
                   .topic = isBefore ? "out-of-bounds-negative" : "out-of-bounds",
                   .facts = {{"name", guarded.name}}};
}

Result<Findings> GuardedMemory::findOverruns(const KernelCall& call) const {
    std::set<DeviceAddress> reached;
    for (const std::vector<std::byte>& parameter : call.parameters)
        for (size_t offset = 0; offset + sizeof(DeviceAddress) <= parameter.size(); offset += sizeof(DeviceAddress)) {
            const auto pointer = loadAs<DeviceAddress>(&parameter[offset]);
            if (auto found = m_live.upper_bound(pointer);
                found != m_live.begin() && pointer - (--found)->first <= found->second.bytes)
                reached.insert(found->first);
        }
    Findings findings;
    for (const DeviceAddress address : reached) {
        WB_TRY(overruns, findOverruns(address));
        append(findings, overruns);
    }
    return findings;
}

Result<Findings> GuardedMemory::findOverruns(DeviceAddress address) const {
    Findings findings;
    for (const bool isBefore : {true, false}) {
        WB_TRY(overrun, checkZone(address, m_live.at(address), isBefore));
        if (overrun)
            findings.push_back(*overrun);
    }
    if (!findings.empty())
        WB_CHECK(fillZones(address, m_live.at(address)));
    return findings;
}
} // namespace wb
