#include "core/gpu/Faults.h"

#include <re2/re2.h>

namespace wb {
Finding faultFinding(const Driver& driver, Driver::Status status, const std::string& errorOutput) {
    static const std::map<Driver::Status, std::pair<FindingId, const char*>> kinds{
        {1, {FindingId::InvalidLaunch, "invalid-configuration"}},
        {700, {FindingId::OutOfBounds, "illegal-address"}},
        {701, {FindingId::InvalidLaunch, "too-many-resources"}},
        {702, {FindingId::Timeout, "launch-timeout"}},
        {710, {FindingId::Assert, "assert"}},
        {714, {FindingId::StackOverflow, "stack-overflow"}},
        {716, {FindingId::Misaligned, "misaligned-address"}},
        {717, {FindingId::OutOfBounds, "illegal-address"}},
        {720, {FindingId::InvalidLaunch, "cooperative-launch-too-large"}},
    };
    const auto kind = kinds.find(status);
    const auto [id, topic] = kind != kinds.end() ? kind->second : std::pair(FindingId::GpuFault, "launch-failure");
    Finding finding{.id = id,
                    .message = fmt::format("The GPU reported: {}.", driver.describe(status)),
                    .topic = topic,
                    .facts = {{"driver-status", std::to_string(status)}}};
    static const RE2 assertion(R"((?m)^(.+?):(\d+): .*block: \[(.*?)\], thread: \[(.*?)\] Assertion `(.*)` failed)",
                               RE2::Latin1);
    std::array<std::string, 3> parts;
    if (RE2::PartialMatch(errorOutput, assertion, &finding.location.file, &finding.location.line, parts.data(),
                          &parts[1], &parts[2])) {
        finding.facts.clear(); // the driver's words are gone from the message
        finding.message = fmt::format("Thread ({}) of block ({}) failed assert({}).", parts[1], parts[0], parts[2]);
    }
    return finding;
}
} // namespace wb
