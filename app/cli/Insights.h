#pragma once
#include "core/insight/FollowUp.h"
#include "core/insight/Profile.h"
#include "core/insight/Speed.h"
#include "core/insight/Sweep.h"

namespace wb::cli {
/// What a command has found out beyond the run itself.
struct Insights {
    std::optional<FollowUp> followUp;
    std::optional<Profile> profile;
    std::optional<Speed> speed;
    std::optional<Sweep> sweep;
};
} // namespace wb::cli
