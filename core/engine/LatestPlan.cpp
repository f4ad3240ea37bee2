#include "core/engine/LatestPlan.h"

namespace wb {
namespace {
// The main file is not among them: the request has its text.
std::vector<Path> filesBehind(const Report& plan) {
    const std::vector<std::string>& sources = plan.compilation.image.userFiles;
    std::vector<Path> files(sources.begin() + 1, sources.end());
    for (const BufferRecipe& recipe : plan.launch.buffers)
        if (recipe.contents.kind == Contents::Kind::File)
            files.emplace_back(recipe.contents.detail);
    return files;
}

std::string stampsOf(const Report& plan) {
    std::string stamps;
    for (const Path& file : filesBehind(plan))
        stamps += stampOf(file);
    return stamps;
}

auto whatDecides(const Request& request) {
    return std::tie(request.source, request.dataFolder, request.device, request.architecture, request.openFiles,
                    request.repairs, request.kernelIsOptional, request.requiredNames);
}
} // namespace

void LatestPlan::keep(const Request& request, const Report& plan, Time began) {
    const std::scoped_lock lock(m_mutex);
    m_stamps = stampsOf(plan);
    // The clock of the file system runs a little behind.
    const bool isSettled = std::ranges::all_of(filesBehind(plan), [&](const Path& file) {
        std::error_code ignored;
        return std::filesystem::last_write_time(file, ignored) < began - std::chrono::milliseconds(50);
    });
    m_request = request;
    m_plan = isSettled && plan.isOk() ? std::optional(plan) : std::nullopt;
}

std::optional<Report> LatestPlan::find(const Request& request) const {
    const std::scoped_lock lock(m_mutex);
    if (!m_plan || whatDecides(request) != whatDecides(m_request) || stampsOf(*m_plan) != m_stamps)
        return std::nullopt;
    // A plan for whichever kernel comes first also serves a request for that one by its name.
    LaunchSpec named = m_request.launch;
    named.kernel = m_plan->inferred.spec.kernel;
    return request.launch == named || request.launch == m_request.launch ? m_plan : std::nullopt;
}
} // namespace wb
