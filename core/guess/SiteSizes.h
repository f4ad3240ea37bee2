#pragma once
#include "core/guess/Draft.h"

namespace wb::guess {
/// A value for each of the launch site's sizes, beside those `known`: what the source states if that is small, and
/// otherwise something small that still gives a valid launch and meets the host code's conditions.
Numbers sizesFor(const Problem& problem, const LaunchSite& site, const Numbers& known, int shrinking);
/// Whether the host code's conditions hold.
bool isAllowed(const LaunchSite& site, const Numbers& numbers);
} // namespace wb::guess
