#pragma once
#include <string_view>

namespace wb::program {
/// A stand-in for the function of that name, if it tells the time. It leaves out the time in which we have held the
/// program up, so that what the program measures for itself is what it would measure without us.
void* pausedClockNamed(std::string_view name);
} // namespace wb::program
