// Whole kernels of nested, divergent control flow: branches, loops, switches, calls, recursion and function pointers.
#include "core/support/Text.h"
#include "tests/differential/Probes.h"

namespace wb::differential {
namespace {
constexpr int programs = 400;

/// Everything that it writes is defined behaviour, and every loop ends.
class ProgramWriter {
public:
    explicit ProgramWriter(const std::string& seed) : m_random(seed) {}

    std::string body() {
        std::string code = "__shared__ u64 box[512]; u64 own[4] = {a, b, c, e};\n";
        for (int part = 0; part < 3; ++part) {
            code += statements(3, false);
            code +=
                pick(std::array{"", "box[i] = a; __syncthreads(); b += box[(i * 5 + c % 7) % 512]; __syncthreads();\n",
                                "c += __shfl_xor_sync(~0u, e, a % 32);\n", "e ^= __ballot_sync(~0u, b & 1);\n"});
        }
        return code + "r = mix(mix(mix(mix(a, b), c), e), own[a % 4]);";
    }

    std::string helpers() {
        const std::string first = expression(2);
        const std::string second = expression(2);
        return fmt::format("__constant__ u64 @constants[4] = {{3, 1ull << 40, ~0ull, 77}};\nstruct @Pair {{ u64 wide; "
                           "short narrow; }};\n"
                           "__device__ __noinline__ u64 @first(u64 a, u64 b) {{ const u64 c = 5, e = a ^ b, *own = "
                           "@constants; return {}; }}\n"
                           "__device__ __noinline__ u64 @second(u64 c, u64 e) {{ const u64 a = 9, b = c - e, *own = "
                           "@constants; return {}; }}\n"
                           "__device__ u64 (*@table[2])(u64, u64) = {{@first, @second}};\n"
                           "__device__ __noinline__ @Pair @deep(@Pair p, int depth) {{ if (depth == 0) return p; const "
                           "@Pair inner = @deep({{p.wide * 3 + depth, short(p.narrow + 1)}}, depth - 1);"
                           "return (inner.wide & 4) && depth > 1 ? @Pair{{@deep(inner, depth - 2).wide ^ p.wide, "
                           "inner.narrow}} : @Pair{{inner.wide + p.narrow, p.narrow}}; }}",
                           first, second);
    }

private:
    template <typename List>
    std::string pick(const List& list) {
        return m_random.among(list);
    }

    std::string variable() { return pick(std::array{"a", "b", "c", "e"}); }

    // Fills each "#" of a pattern in turn, so that the order of the random choices is fixed.
    template <typename Make>
    static std::string filled(std::string pattern, Make make) {
        for (size_t at = pattern.find('#'); at != std::string::npos; at = pattern.find('#'))
            pattern.replace(at, 1, make());
        return pattern;
    }

    std::string expression(int depth) {
        if (depth == 0)
            return m_random.below(5) == 0 ? fmt::format("{}ull", m_random.below(1000)) : variable();
        constexpr std::array forms{"(# + #)",
                                   "(# - #)",
                                   "(# * #)",
                                   "(# ^ #)",
                                   "(# & #)",
                                   "(# | #)",
                                   "(# << # % 64)",
                                   "u64((long long)# >> # % 64)",
                                   "(# / (# | 1))",
                                   "u64(unsigned(#) % (unsigned(#) | 1))",
                                   "u64(int(#) / (int(# % 99) + 1))",
                                   "u64(short(#) * (signed char)#)",
                                   "u64(min(int(#), int(#)))",
                                   "(# < # ? # : #)",
                                   "u64(__popcll(#))",
                                   "own[# % 4]",
                                   "u64(__umulhi(#, #))",
                                   "u64((long long)__fmaf_rn(short(#), 0.37f, short(#)))",
                                   "u64((long long)__ddiv_rn(int(#), 1.5))",
                                   "u64((unsigned __int128)# * # >> 61)"};
        return filled(pick(forms), [&] { return expression(depth - 1); });
    }

    std::string statements(int depth, bool inLoop) {
        std::string code;
        for (uint64_t count = 1 + m_random.below(2); count > 0; --count)
            code += statement(depth, inLoop) + "\n";
        return code;
    }

    std::string statement(int depth, bool inLoop) {
        const auto value = [&] { return expression(int(m_random.below(3))); };
        const uint64_t kind = m_random.below(depth > 0 ? 12 : 4);
        if (kind < 2) {
            const std::string target = variable();
            return target + filled(" += #;", value);
        }
        if (kind == 2)
            return filled(pick(std::array{"own[# % 4] = #;", "a ^= @first(#, #);", "b += @table[# & 1](#, #);",
                                          "c += @deep({#, short(#)}, # % 5).wide;"}),
                          value);
        if (kind == 3)
            return filled(
                inLoop ? pick(std::array{"if (# % 3 == 0) break;", "if (# & 2) continue;"}) : "e = e * 31 + #;", value);
        const bool isLoop = kind >= 9;
        const std::string head =
            filled(isLoop      ? pick(std::array{"for (int n = # % 6; n > 0; --n) { a += n; $ }",
                                            "{ int n = 0; do { $ } while (++n < 4 && # % 4 != 0); }"})
                   : kind == 8 ? "switch (# % 7) { case 0: $ break; case 1: b += 3; case 2: $ break; case 3: c ^= a; "
                                 "break; case 4: e -= b; break; default: a *= 5; }"
                               : pick(std::array{"if (# & 1) { $ } else { $ }", "if (# > # && # % 3 != 0) { $ }",
                                                 "if (i % 7 < 3 || # == #) { $ }"}),
                   value);
        return filled(replaced(head, "$", "#"), [&] { return statements(depth - 1, inLoop || isLoop); });
    }

    Random m_random;
};
} // namespace

void addRandomPrograms(std::vector<Probe>& probes) {
    for (int seed = 0; seed < programs; ++seed) {
        Probe probe{"Programs", fmt::format("program {}", seed), {}, 'l', "llll"};
        ProgramWriter writer(probe.name);
        probe.helpers = writer.helpers();
        probe.body = writer.body();
        probes.push_back(std::move(probe));
    }
}
} // namespace wb::differential
