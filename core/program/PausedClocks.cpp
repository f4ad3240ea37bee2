#include "core/program/PausedClocks.h"

#include "core/program/Runtime.h"

#include <sys/time.h>

namespace wb::program {
namespace {
constexpr int64_t nanosecondsPerSecond = 1'000'000'000;

int64_t pausedNanoseconds(clockid_t clock) {
    int64_t now = 0;
    if (timespec time{}; clock_gettime(clock, &time) == 0)
        now = time.tv_sec * nanosecondsPerSecond + time.tv_nsec;
    return std::max<int64_t>(now - int64_t(Runtime::instance().gpu->pausedMs() * 1e6), 0);
}

int pausedClockTime(clockid_t clock, timespec* time) {
    const int64_t now = pausedNanoseconds(clock);
    *time = {.tv_sec = now / nanosecondsPerSecond, .tv_nsec = now % nanosecondsPerSecond};
    return 0;
}

int pausedTimeOfDay(timeval* time, void* zone) {
    const int status = gettimeofday(time, zone);
    const int64_t now = pausedNanoseconds(CLOCK_REALTIME);
    *time = {.tv_sec = now / nanosecondsPerSecond, .tv_usec = now % nanosecondsPerSecond / 1000};
    return status;
}

clock_t pausedProcessorTime() {
    return pausedNanoseconds(CLOCK_PROCESS_CPUTIME_ID) / (nanosecondsPerSecond / CLOCKS_PER_SEC);
}

// A time_point of std::chrono is returned as its count.
template <clockid_t clock>
int64_t pausedNow() {
    return pausedNanoseconds(clock);
}

double pausedOpenMpTime() {
    return double(pausedNanoseconds(CLOCK_MONOTONIC)) / nanosecondsPerSecond;
}
} // namespace

void* pausedClockNamed(std::string_view name) {
    static const std::map<std::string_view, void*> clocks{
        {"clock_gettime", reinterpret_cast<void*>(pausedClockTime)},
        {"gettimeofday", reinterpret_cast<void*>(pausedTimeOfDay)},
        {"clock", reinterpret_cast<void*>(pausedProcessorTime)},
        {"omp_get_wtime", reinterpret_cast<void*>(pausedOpenMpTime)},
        {"_ZNSt6chrono3_V212steady_clock3nowEv", reinterpret_cast<void*>(pausedNow<CLOCK_MONOTONIC>)},
        {"_ZNSt6chrono3_V212system_clock3nowEv", reinterpret_cast<void*>(pausedNow<CLOCK_REALTIME>)}};
    const auto found = clocks.find(name);
    return found != clocks.end() ? found->second : nullptr;
}
} // namespace wb::program
