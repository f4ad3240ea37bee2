#pragma once

namespace wb::program {
/// From now on, a crash of host code ends the program with a finding on its line.
void catchCrashes();
} // namespace wb::program
