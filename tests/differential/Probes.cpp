#include "tests/differential/Probes.h"

#include "core/compile/Nvrtc.h"
#include "core/support/Text.h"

#include <bit>
#include <cmath>

#include <tbb/parallel_for.h>

namespace wb::differential {
namespace {
constexpr size_t probesPerModule = 30;
constexpr size_t digestValues = 8;

template <typename T>
uint64_t floatBits(double value) {
    return std::bit_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(T(value));
}

uint64_t integer(Random& random, int bits) {
    const uint64_t power = uint64_t(1) << random.below(uint64_t(bits));
    const uint64_t top = uint64_t(1) << (bits - 1);
    const uint64_t any = random.next();
    return random.among(std::array<uint64_t, 14>{0, 1, ~uint64_t(0), top, top - 1, power, power - 1, 0 - power,
                                                 power + 1, any % 300, any >> (any % 64), any, any, any}) &
           (top * 2 - 1);
}

uint64_t real(Random& random, int exponentBits, int fractionBits) {
    const uint64_t bias = (1U << (exponentBits - 1)) - 1;
    const uint64_t half = uint64_t(1) << (fractionBits - 1);
    const uint64_t near = bias - 3 + random.below(8);
    const uint64_t wide =
        std::min(bias + random.among(std::array{7, 8, 15, 16, 23, 24, 30, 31, 32, 62, 63, 64}), 2 * bias);
    const uint64_t exponent =
        random.among(std::array<uint64_t, 11>{0, 1, 2 * bias, 2 * bias + 1, bias, near, near, near, wide,
                                              bias - std::min(bias, random.below(30)), random.below(2 * bias)});
    const uint64_t any = random.below(2 * half);
    const uint64_t fraction = random.among(std::array<uint64_t, 8>{
        0, 0, 1, half, 2 * half - 1, any, any, any & ~((uint64_t(1) << random.below(uint64_t(fractionBits))) - 1)});
    return (random.below(2) << exponentBits | exponent) << fractionBits | fraction;
}

uint64_t valueOf(char kind, Random& random) {
    const double unit = double(random.below(2000001)) / 1000000 - 1;
    switch (kind) {
    case 'h': return integer(random, 16);
    case 'r': return integer(random, 32);
    case 'n': return std::max<uint64_t>(integer(random, 32), 1);
    case 'N': return std::max<uint64_t>(integer(random, 64), 1);
    case 's': return random.below(71);
    case 'p': return random.below(2);
    case 'f': return real(random, 8, 23);
    case 'd': return real(random, 11, 52);
    case 'g': return floatBits<float>(unit * 3.14159);
    case 'm': return floatBits<float>(unit * unit * unit * 20);
    case 'M': return floatBits<double>(unit * unit * unit * 20);
    case 'H': return real(random, 5, 10);
    case 'B': return real(random, 8, 7);
    case 'X':
    case 'Y': {
        const uint64_t low = valueOf(kind == 'X' ? 'H' : 'B', random);
        return low | valueOf(kind == 'X' ? 'H' : 'B', random) << 16;
    }
    default: return integer(random, 64);
    }
}

double numberOf(char kind, uint64_t bits) {
    if (kind == 'H' || kind == 'B')
        return (kind == 'H' ? halfFormat : bfloat16Format).decode(uint32_t(bits & 0xffff));
    return kind == 'd' ? std::bit_cast<double>(bits) : std::bit_cast<float>(uint32_t(bits));
}

// Which NaN comes out of double precision is not specified, and differs between GPU and processor.
uint64_t normalized(const Probe& probe, uint64_t bits) {
    return probe.result == 'd' && std::isnan(numberOf('d', bits)) ? ~uint64_t(0) : bits;
}

std::string sourceOf(std::span<const Probe> probes) {
    std::string kernels;
    for (size_t index = 0; index < probes.size(); ++index) {
        const auto own = [&](const std::string& code) {
            return replaced(replaced(replaced(code, "@!", "\x01"), "@", fmt::format("p{}_", index)), "\x01", "@!");
        };
        kernels += fmt::format(
            "{}\nextern \"C\" __global__ void __launch_bounds__({}) probe{}(const u64* in, u64* out, u64* scratch) {{\n"
            "const unsigned i = threadIdx.x, lane = i % 32; u64 a = in[4 * i], b = in[4 * i + 1], c = in[4 * i + 2], e "
            "= in[4 * i + 3], r = 0;\n{}\nout[i] = r;\n}}\n",
            own(probes[index].helpers), threads, index, own(probes[index].body));
    }
    return "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\ntypedef unsigned long long u64;\n__device__ inline u64 "
           "mix(u64 h, u64 v) { return (h ^ v) * 0x100000001b3 + (h >> 29); }\n" +
           kernels;
}

Result<Words> runProbe(const Probe& probe, size_t index, const ModuleImage& image, Device& device) {
    WB_CHECK(device.load(image));
    KernelCall call{fmt::format("probe{}", index), {{1, 1, 1}, {threads, 1, 1}, 0}, {}, {}};
    std::vector<Buffer> buffers;
    for (const uint64_t count : {threads * operands, threads, threads * 16}) {
        WB_TRY(buffer, Buffer::create("buffer", ElementType::of(Scalar::U64), {count}));
        if (buffers.empty())
            std::ranges::copy(inputsOf(probe), reinterpret_cast<uint64_t*>(buffer.bytes.data()));
        WB_TRY(address, device.place(buffer, 0));
        const auto bytes = std::bit_cast<std::array<std::byte, 8>>(address);
        call.parameters.emplace_back(bytes.begin(), bytes.end());
        buffers.push_back(buffer);
    }
    WB_TRY(outcome, device.launch(call, {}));
    if (!outcome.findings.empty())
        return badInput("{}", outcome.findings[0].message);
    WB_CHECK(device.readBack());
    const auto* results = reinterpret_cast<const uint64_t*>(buffers[1].bytes.data());
    return Words(results, results + threads);
}
} // namespace

Random::Random(std::string_view seed) {
    for (const char character : seed)
        m_state = next() + uint64_t(character);
}

uint64_t Random::next() {
    m_state = m_state * 6364136223846793005 + 1442695040888963407;
    const uint64_t folded = (m_state ^ m_state >> 32) * 0xd6e8feb86659fd93;
    return folded ^ folded >> 32;
}

std::vector<std::string> expand(const std::string& pattern) {
    const size_t open = pattern.find('{');
    if (open == std::string::npos)
        return {pattern};
    const size_t close = pattern.find('}', open);
    std::vector<std::string> all;
    for (const std::string_view choice : split(std::string_view(pattern).substr(open + 1, close - open - 1), ','))
        for (const std::string& rest : expand(pattern.substr(close + 1)))
            all.push_back(pattern.substr(0, open).append(choice) + rest);
    return all;
}

std::vector<Probe> allProbes() {
    std::vector<Probe> probes;
    addInstructionProbes(probes);
    addWarpProbes(probes);
    addRandomPrograms(probes);
    return probes;
}

Words inputsOf(const Probe& probe) {
    Random random(probe.name);
    Words inputs;
    for (uint32_t index = 0; index < threads * operands; ++index) {
        const uint32_t operand = index % operands;
        const bool repeats =
            operand == 1 && probe.inputs.size() > 1 && probe.inputs[0] == probe.inputs[1] && random.below(12) == 0;
        inputs.push_back(repeats                         ? inputs.back()
                         : operand < probe.inputs.size() ? valueOf(probe.inputs[operand], random)
                                                         : 0);
    }
    return inputs;
}

bool agree(const Probe& probe, uint64_t expected, uint64_t actual) {
    if (probe.isExact())
        return normalized(probe, expected) == normalized(probe, actual);
    const char kind = probe.result == 'X' ? 'H' : probe.result == 'Y' ? 'B' : probe.result;
    const auto isNear = [&](uint32_t shift) {
        const double wanted = numberOf(kind, expected >> shift);
        const double got = numberOf(kind, actual >> shift);
        return wanted == got || (std::isnan(wanted) && std::isnan(got)) ||
               std::fabs(wanted - got) <=
                   probe.absoluteError + probe.relativeError * std::min(std::fabs(wanted), std::fabs(got));
    };
    return isNear(0) && (kind == probe.result || isNear(16));
}

Words digestOf(const Probe& probe, const Words& results) {
    if (!probe.isExact())
        return {results.begin(), results.begin() + digestValues};
    uint32_t hash = 0;
    for (const uint64_t bits : results)
        hash = uint32_t(((normalized(probe, bits) ^ normalized(probe, bits) >> 29) + hash) * 0x9e3779b97f4a7c15 >> 32);
    return {hash};
}

Result<std::vector<std::vector<Words>>> runProbes(std::span<const Probe> probes, std::span<Device* const> devices,
                                                  const std::string& architecture) {
    const CompileOptions options{.architecture = architecture, .flags = {"-w"}};
    WB_TRY(nvrtc, Nvrtc::choose(options));
    const auto batchAt = [&](size_t module) {
        const size_t first = module * probesPerModule;
        return probes.subspan(first, std::min(probesPerModule, probes.size() - first));
    };
    std::vector<NvrtcOutput> outputs((probes.size() + probesPerModule - 1) / probesPerModule);
    tbb::parallel_for(size_t(0), outputs.size(), [&](size_t module) {
        // From -O1 on, ptxas 13.0 changes the results of some programs that recurse, under nvcc as well.
        CompileOptions batchOptions = options;
        if (batchAt(module).back().family == "Programs")
            batchOptions.flags.emplace_back("--ptxas-options=-O0");
        outputs[module] = nvrtc->compile({{"/probes.cu", sourceOf(batchAt(module))}}, {}, batchOptions);
    });

    std::vector<std::vector<Words>> results(devices.size());
    for (size_t module = 0; module < outputs.size(); ++module) {
        const auto batch = batchAt(module);
        const NvrtcOutput& output = outputs[module];
        if (!output.succeeded)
            return badInput("The probes from {} on do not compile: {:.3000}", batch[0].name, output.log);
        for (size_t device = 0; device < devices.size(); ++device)
            for (size_t index = 0; index < batch.size(); ++index) {
                WB_TRY(
                    words,
                    runProbe(batch[index], index, output.image, *devices[device]).map_error(about(batch[index].name)));
                results[device].push_back(words);
            }
    }
    return results;
}
} // namespace wb::differential
