#include "core/compile/DeviceBuilds.h"

#include "core/support/Text.h"

namespace wb {
namespace {
// Host code is blanked in place. So the edited lines carry over, unless they were blanked or hold a directive.
std::optional<std::string> halfAfterEdit(std::string_view before, std::string_view after, std::string half) {
    const auto same = size_t(std::ranges::mismatch(before, after).in1 - before.begin());
    const size_t begin = before.substr(0, same).rfind('\n') + 1;
    const auto sameAtEnd = size_t(std::mismatch(before.rbegin(), before.rend() - ptrdiff_t(begin), after.rbegin(),
                                                after.rend() - ptrdiff_t(begin))
                                      .first -
                                  before.rbegin());
    const std::string_view removed = before.substr(begin, before.size() - sameAtEnd - begin);
    const std::string_view inserted = after.substr(begin, after.size() - sameAtEnd - begin);
    if (before == after || half.size() != before.size() || half.compare(begin, removed.size(), removed) != 0 ||
        contains(removed, "#") || contains(inserted, "#") || contains(removed, "__global__") ||
        contains(inserted, "__global__"))
        return std::nullopt;
    return half.replace(begin, removed.size(), inserted);
}
} // namespace

void DeviceBuilds::startAhead(const CompileRequest& request) {
    if (!m_job.nvrtc || m_ahead.valid() || request.source.path != m_source.path || request.options != m_requested)
        return;
    if (auto half = halfAfterEdit(m_source.text, request.source.text, m_job.files[0].text)) {
        m_job.files[0].text = std::move(*half);
        m_source = request.source;
        m_ahead = std::async(std::launch::async, [job = m_job] { return job.run(); });
    }
}

const NvrtcOutput& DeviceBuilds::compile(const Nvrtc& nvrtc, const DeviceHalf& half,
                                         const std::vector<std::string>& names, const CompileOptions& options,
                                         const CompileRequest& request) {
    const bool isFresh = m_ahead.valid();
    if (isFresh)
        m_output = m_ahead.get();
    Job job{&nvrtc, half.files, request.expectsMore ? std::optional(half.preamble) : std::nullopt, names, options};
    if (job != m_job || (!m_output.succeeded && !isFresh)) { // a missing header may have turned up
        m_output = job.run();
        m_job = std::move(job);
    }
    m_source = request.source;
    m_requested = request.options;
    return m_output;
}
} // namespace wb
