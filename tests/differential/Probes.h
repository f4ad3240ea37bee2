#pragma once
#include "core/device/Device.h"

/// Generated kernels whose results are compared between a GPU and the simulator.
namespace wb::differential {
constexpr uint32_t threads = 512;
constexpr uint32_t operands = 4;
using Words = std::vector<uint64_t>;

/// The body of a kernel. It has the 64-bit inputs a, b, c and e, the thread's number i, a zeroed global array scratch,
/// and sets r.
///
/// A letter says what kind of value an input or the result is:
///   h r l   16-, 32- and 64-bit integers      n   a 32-bit divisor        N   a 64-bit divisor
///   s       a count up to 70                  p   a predicate             f d   float and double
///   g       a float from -pi to pi            m M   a float or double of moderate size
///   H B     half and bfloat16                 X Y   pairs of them
struct Probe {
    std::string family;
    std::string name;
    std::string body;
    char result = 'l';
    std::string inputs;
    double relativeError = 0; ///< Both 0 for exact results.
    double absoluteError = 0;
    std::string helpers; ///< Code before the kernel. "@" in it and in the body stands for a prefix of its own.

    bool isExact() const { return relativeError == 0 && absoluteError == 0; }
};

/// "{add,sub}.{s,u}32" gives four strings.
std::vector<std::string> expand(const std::string& pattern);
void addInstructionProbes(std::vector<Probe>& probes);
void addWarpProbes(std::vector<Probe>& probes);
void addRandomPrograms(std::vector<Probe>& probes);
std::vector<Probe> allProbes();

/// The same on every machine: a generator's raw output is specified, though the standard distributions are not.
class Random {
public:
    explicit Random(std::string_view seed);
    uint64_t next();
    uint64_t below(uint64_t limit) { return next() % limit; }
    template <typename List>
    auto among(const List& list) {
        return list[below(std::size(list))];
    }

private:
    uint64_t m_state = 0;
};

/// Edge values and random ones, `operands` for each thread.
Words inputsOf(const Probe& probe);
bool agree(const Probe& probe, uint64_t expected, uint64_t actual);
/// A hash of exact results; the first few values of approximate ones.
Words digestOf(const Probe& probe, const Words& results);

/// Compiles the probes in batches, and returns each one's results on each device. A finding is an error.
Result<std::vector<std::vector<Words>>> runProbes(std::span<const Probe> probes, std::span<Device* const> devices,
                                                  const std::string& architecture);
} // namespace wb::differential
