#include "core/support/Memory.h"

#include "core/support/Files.h"
#include "core/support/Text.h"

#include <unistd.h>

namespace wb {
namespace {
// The number after `label` in one of the kernel's files.
std::optional<uint64_t> numberIn(const Path& file, std::string_view label = "") {
    const std::string text = readFile(file, 1 << 20).value_or("");
    const size_t at = text.find(label);
    const std::string_view rest =
        at == std::string::npos ? "" : trimmed(std::string_view(text).substr(at + label.size()));
    return parseNumber<uint64_t>(rest.substr(0, rest.find_first_of(" \n")));
}
} // namespace

uint64_t availableMemoryBytes() {
    uint64_t least = (numberIn("/proc/meminfo", "MemAvailable:").value_or(UINT32_MAX) +
                      numberIn("/proc/meminfo", "SwapFree:").value_or(0)) *
                     1024;
    // Containers and batch systems set these. The line of version 2 names no controller.
    for (const std::string groups = readFile("/proc/self/cgroup", 1 << 20).value_or("");
         const std::string_view line : split(groups, '\n')) {
        const std::vector<std::string_view> parts = split(line, ':');
        if (parts.size() != 3 || (!parts[1].empty() && parts[1] != "memory"))
            continue;
        const Path root = Path("/sys/fs/cgroup") / parts[1];
        Path group = Path(parts[2]).relative_path();
        do
            least = std::min(
                least,
                numberIn(root / group / (parts[1].empty() ? "memory.max" : "memory.limit_in_bytes")).value_or(least));
        while (!std::exchange(group, group.parent_path()).empty());
    }
    return least;
}

uint64_t residentBytesOf(pid_t process) {
    return numberIn(fmt::format("/proc/{}/status", process), "VmRSS:").value_or(0) * 1024;
}
} // namespace wb
