#pragma once
#include "core/engine/Request.h"

#include <mutex>

namespace wb {
/// The plan that was made during the latest pause in typing, so that Run has only the launch left to do.
class LatestPlan {
public:
    using Time = std::filesystem::file_time_type;
    /// `began` is when its files were not yet read.
    void keep(const Request& request, const Report& plan, Time began);
    /// If it was made for the same text, launch, device and files.
    std::optional<Report> find(const Request& request) const;

private:
    mutable std::mutex m_mutex;
    Request m_request;
    std::optional<Report> m_plan;
    std::string m_stamps;
};
} // namespace wb
