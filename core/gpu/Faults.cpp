#include "core/gpu/Faults.h"

#include <re2/re2.h>

namespace wb {
Finding faultFinding(const Driver& driver, Driver::Status status, const std::string& errorOutput) {
    static const std::map<Driver::Status, std::pair<const char*, const char*>> kinds{
        {1, {"invalid-launch", "invalid-configuration"}},
        {700, {"out-of-bounds", "illegal-address"}},
        {701, {"invalid-launch", "too-many-resources"}},
        {702, {"timeout", "launch-timeout"}},
        {710, {"assert", "assert"}},
        {714, {"stack-overflow", "stack-overflow"}},
        {716, {"misaligned", "misaligned-address"}},
        {717, {"out-of-bounds", "illegal-address"}},
        {720, {"invalid-launch", "cooperative-launch-too-large"}},
    };
    const auto kind = kinds.find(status);
    const auto [id, topic] = kind != kinds.end() ? kind->second : std::pair("gpu-fault", "launch-failure");
    Finding finding{.id = id, .message = fmt::format("The GPU reported: {}.", driver.describe(status)), .topic = topic};
    static const RE2 assertion(R"((?m)^(.+?):(\d+): .*block: \[(.*?)\], thread: \[(.*?)\] Assertion `(.*)` failed)",
                               RE2::Latin1);
    std::array<std::string, 3> parts;
    if (RE2::PartialMatch(errorOutput, assertion, &finding.location.file, &finding.location.line, parts.data(),
                          &parts[1], &parts[2]))
        finding.message = fmt::format("Thread ({}) of block ({}) failed assert({}).", parts[1], parts[0], parts[2]);
    return finding;
}
} // namespace wb
