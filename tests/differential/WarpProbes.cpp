// Probes in which threads work together: collectives, barriers, atomics and tensor cores; and the math library.
#include "core/support/Text.h"
#include "tests/differential/Probes.h"

namespace wb::differential {
namespace {
void addCollectives(std::vector<Probe>& probes) {
    const auto add = [&](const std::string& call, const char* inputs) {
        probes.push_back({"Collectives", call, "const unsigned mask = ~0u; r = " + call + ";", 'l', inputs});
        // The two halves of each warp make the call in branches of their own.
        probes.push_back({"Collectives", "halves: " + call,
                          fmt::format("if (lane < 16) {{ const unsigned mask = 0xffff; r = {0}; }} else {{ const "
                                      "unsigned mask = 0xffff0000; a += 1; r = {0}; r *= 3; }}",
                                      replaced(call, ", 32)", ", 16)")),
                          'l', inputs});
    };
    // In a pattern, "&" stands for a comma between arguments.
    for (const auto& [pattern, inputs] :
         {std::pair("__shfl{,_up,_down}_sync(mask& {a,(unsigned)a}& b % 40& {32,8,2})", "ls"),
          {"__shfl_xor_sync(mask& a& b % 16& {32,4})", "ls"},
          {"__{all,any,uni,ballot}_sync(mask& {a,a | (i < 256),a * (i % 64 == 3)})", "p"},
          {"__reduce_{add,min,max}_sync(mask& ({int,unsigned})a)", "r"},
          {"__reduce_{and,or,xor}_sync(mask& (unsigned)a | 0x0ff0)", "r"},
          {"__match_any_sync(mask& {(unsigned)a % 5,a % 3 << 40})", "s"}})
        for (const std::string& call : expand(pattern))
            add(replaced(call, "&", ","), inputs);
    add("[&] { int same; const unsigned lanes = __match_all_sync(mask, i < 256 ? 7 : a, &same); return lanes + 2ull * "
        "same; }()",
        "p");
    for (const std::string& call : expand("__syncthreads_{count,and,or}({a,1,0})"))
        probes.push_back({"Collectives", call, "r = " + call + ";", 'l', "p"});
    probes.push_back({"Collectives", "shuffle across branches",
                      "if (a) r = __shfl_sync(~0u, (unsigned)b, 5) + 1; else r = __shfl_sync(~0u, (unsigned)c, 9) * 3;",
                      'l', "prr"});
    probes.push_back({"Collectives", "named barriers", R"(__shared__ u64 box[256];
        if (i < 256) { box[i] = a; asm volatile("bar.arrive 1, 512;" ::: "memory"); } else { asm volatile("bar.sync 1, 512;" ::: "memory"); r = box[511 - i]; })",
                      'l', "l"});
    for (const std::string& name : expand(
             "{laneid,lanemask_eq,lanemask_lt,lanemask_le,lanemask_gt,lanemask_ge,ntid.y,nctaid.x,dynamic_smem_size}"))
        probes.push_back(
            {"Collectives", "%" + name, "unsigned v; asm(\"mov.u32 %0, %%" + name + ";\" : \"=r\"(v)); r = v;"});
}

// Each thread has a cell of its own, since the order of atomics on one cell is not defined.
void addAtomics(std::vector<Probe>& probes) {
    struct Operand {
        const char* type;
        const char* functions;
        char kind;
    };
    for (const auto& [type, functions, kind] :
         std::to_array<Operand>({{"int", "{Add,Sub,Exch,Min,Max,And,Or,Xor,CAS}", 'r'},
                                 {"unsigned", "{Min,Max,Inc,Dec}", 'r'},
                                 {"u64", "{Add,Exch,Min,Max,And,Or,Xor,CAS}", 'l'},
                                 {"long long", "{Min,Max}", 'l'},
                                 {"unsigned short", "CAS", 'h'},
                                 {"float", "{Add,Exch}", 'f'},
                                 {"double", "Add", 'd'},
                                 {"__half", "Add", 'H'},
                                 {"__half2", "Add", 'X'},
                                 {"__nv_bfloat16", "Add", 'B'},
                                 {"__nv_bfloat162", "Add", 'Y'}}))
        for (const std::string& function : expand(functions))
            for (const std::string space : {"scratch", "cells"})
                probes.push_back(
                    {"Atomics", fmt::format("atomic{} {} {}", function, type, space),
                     fmt::format("typedef {} T; __shared__ u64 cells[512]; T value, swap; memcpy(&value, &b, sizeof "
                                 "value); memcpy(&swap, &c, sizeof swap); {}[i] = a; __syncthreads();"
                                 "atomic{}((T*)&{}[i], value{}); __syncthreads(); r = {}[i];",
                                 type, space, function, space, function == "CAS" ? ", swap" : "", space),
                     kind, std::string(3, kind)});
    probes.push_back(
        {"Atomics", "contended",
         "atomicAdd(scratch + a % 5, b); atomicMax(scratch + 8 + a % 3, b); __syncthreads(); r = scratch[i % 12];", 'l',
         "sl"});
    probes.push_back({"Atomics", "float4",
                      "float4* cell = (float4*)scratch + i; const float v = __uint_as_float(a); atomicAdd(cell, "
                      "make_float4(v, 1, 2, v)); r = __float_as_uint(atomicAdd(cell, make_float4(1, 1, 1, 1)).w);",
                      'l', "m"});
}

// Small whole numbers make every product and sum exact, so the order of the additions does not matter.
std::string packedSmall(const std::string& type, int salt) {
    const std::string small = fmt::format("(int(mix(a, {} + @n) >> 20 & 7) - 3)", salt);
    const auto at = [&](int part) { return replaced(small, "@n", std::to_string(part * 1000)); };
    if (type == "f16" || type == "bf16")
        return fmt::format("({0}({1}) | {0}({2}) << 16)", type == "f16" ? "@half" : "@bfloat", at(0), at(1));
    if (type == "f32" || type == "tf32" || type == "f64")
        return fmt::format(fmt::runtime(type == "f64" ? "double({})" : "__float_as_uint(float({}))"), at(0));
    return fmt::format("unsigned(mix(a, {}) >> 17){}", salt,
                       type == "e4m3"  ? " & 0x8c8c8c8c | 0x30303030"
                       : type == "s32" ? " % 1000"
                                       : "");
}

void addMultiplies(std::vector<Probe>& probes) {
    struct Form {
        const char* shape;
        const char* input;
        const char* accumulator;
        std::array<int, 3> registers;
    };
    for (const auto& [shape, input, accumulator, registers] :
         std::to_array<Form>({{"m16n8k8", "f16", "f16", {2, 1, 2}},  {"m16n8k8", "f16", "f32", {2, 1, 4}},
                              {"m16n8k16", "f16", "f16", {4, 2, 2}}, {"m16n8k16", "f16", "f32", {4, 2, 4}},
                              {"m16n8k8", "bf16", "f32", {2, 1, 4}}, {"m16n8k16", "bf16", "f32", {4, 2, 4}},
                              {"m16n8k4", "tf32", "f32", {2, 1, 4}}, {"m16n8k8", "tf32", "f32", {4, 2, 4}},
                              {"m8n8k4", "f64", "f64", {1, 1, 2}},   {"m16n8k4", "f64", "f64", {2, 1, 4}},
                              {"m16n8k8", "f64", "f64", {4, 2, 4}},  {"m16n8k16", "f64", "f64", {8, 4, 4}},
                              {"m8n8k16", "s8", "s32", {1, 1, 2}},   {"m16n8k16", "u8", "s32", {2, 1, 4}},
                              {"m16n8k32", "s8", "s32", {4, 2, 4}},  {"m8n8k32", "s4", "s32", {1, 1, 2}},
                              {"m16n8k32", "u4", "s32", {2, 1, 4}},  {"m16n8k64", "s4", "s32", {4, 2, 4}},
                              {"m8n8k128", "b1", "s32", {1, 1, 2}},  {"m16n8k256", "b1", "s32", {4, 2, 4}},
                              {"m16n8k32", "e4m3", "f32", {4, 2, 4}}})) {
        const bool isDouble = std::string_view(input) == "f64";
        const std::string opcode = fmt::format("mma.sync.aligned.{0}.row.col.{1}.{2}.{2}.{1}{3}", shape, accumulator,
                                               input, std::string_view(input) == "b1" ? ".and.popc" : "");
        std::array<std::vector<std::string>, 4> lists;
        std::array<std::vector<std::string>, 2> constraints;
        int number = 0;
        for (size_t list = 0; list < lists.size(); ++list)
            for (int index = 0; index < registers[(list + 2) % 3]; ++index, ++number) {
                lists[list].push_back(fmt::format("%{}", number));
                constraints[list > 0].push_back(fmt::format(
                    "\"{}{}\"({})", list == 0 ? "=" : "", isDouble ? 'd' : 'r',
                    list == 0 ? fmt::format("d[{}]", index) : packedSmall(list == 3 ? accumulator : input, number)));
            }
        probes.push_back({"Matrices", opcode,
                          fmt::format("{} d[4] = {{}}; asm volatile(\"{} {{{}}}, {{{}}}, {{{}}}, {{{}}};\" : {} : {}); "
                                      "for (auto value : d) r = mix(r, (long long)value);",
                                      isDouble ? "double" : "unsigned", opcode, joined(lists[0], ","),
                                      joined(lists[1], ","), joined(lists[2], ","), joined(lists[3], ","),
                                      joined(constraints[0], ","), joined(constraints[1], ",")),
                          'l', "l", 0, 0,
                          "__device__ unsigned @half(int v) { return __half_as_ushort(__int2half_rn(v)); } __device__ "
                          "unsigned @bfloat(int v) { return __float_as_uint(v) >> 16; }"});
    }
}

void addFragments(std::vector<Probe>& probes) {
    for (const char* pattern :
         {"{16& 16& 16,32& 8& 16,8& 32& 16}|{half|half|float,half|half|half,__nv_bfloat16|__nv_bfloat16|float,signed "
          "char|signed char|int}|{row|col,col|row}",
          "16& 16& 8|precision::tf32|float|float|{row|col,col|row}", "8& 8& 4|double|double|double|{row|col,col|row}"})
        for (const std::string& text : expand(pattern)) {
            const std::string form = replaced(text, "&", ",");
            const auto part = split(form, '|');
            const std::string product = fmt::format(R"(using namespace nvcuda::wmma;
                __shared__ __align__(32) {2} source[1024]; __shared__ __align__(32) {3} sums[1024];
                for (int k = 0; k < 1024; k += 512) {{ source[i + k] = ({2})float(int(mix(a, k) >> 20 & 7) - 3); sums[i + k] = ({3})float(i % 7); }}
                __syncthreads();
                fragment<matrix_a, {0}, {1}, {4}_major> left; fragment<matrix_b, {0}, {1}, {5}_major> right; fragment<accumulator, {0}, {3}> sum;
                load_matrix_sync(left, source, 32); load_matrix_sync(right, source, 32); load_matrix_sync(sum, sums, 32, mem_{4}_major);
                mma_sync(sum, left, right, sum);
                __syncthreads();)",
                                                    part[0], part[1], part[2], part[3], part[4], part[5]);
            const auto add = [&](const char* what, const std::string& rest) {
                probes.push_back({"Matrices", fmt::format("wmma {} {}", form, what), product + rest, 'l', "l", 0, 0,
                                  "#include <mma.h>"});
            };
            add("stored", fmt::format("if (i < 32) store_matrix_sync(sums, sum, 32, mem_{}_major); __syncthreads(); r "
                                      "= mix(int(float(sums[i])), int(float(sums[i + 512])));",
                                      part[5]));
            add("accumulator", "for (int k = 0; k < sum.num_elements; ++k) r = mix(r, int(float(sum.x[k])));");
        }
    for (const std::string& form : expand("{x1,x2,x4}{,.trans}")) {
        const std::string list = std::string("{%0,%1,%2,%3").substr(0, size_t(form[1] - '0') * 3) + "}";
        const std::string start =
            "__shared__ uint4 rows[512]; unsigned d[4] = {unsigned(a), unsigned(b), unsigned(c), unsigned(e)}; rows[i] "
            "= make_uint4(e, c, b, a); __syncthreads(); const unsigned at = __cvta_generic_to_shared(rows + (i ^ 5));";
        const std::string end =
            R"(;" : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]) : "r"(at) : "memory"); __syncthreads(); r = mix(mix(mix(mix(d[0], d[1]), d[2]), d[3]), rows[i].x + 3 * rows[i].w);)";
        probes.push_back(
            {"Matrices", "ldmatrix." + form,
             start + "asm volatile(\"ldmatrix.sync.aligned.m8n8." + form + ".shared.b16 " + list + ", [%4]" + end, 'l',
             "rrrr"});
        probes.push_back(
            {"Matrices", "stmatrix." + form,
             start + "asm volatile(\"stmatrix.sync.aligned.m8n8." + form + ".shared.b16 [%4], " + list + end, 'l',
             "rrrr"});
    }
    probes.push_back(
        {"Matrices", "movmatrix",
         R"(unsigned d; asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(d) : "r"(unsigned(a))); r = d;)",
         'l', "r"});
}

void addMemory(std::vector<Probe>& probes) {
    for (const std::string& type : expand("{signed char,unsigned char,short,unsigned "
                                          "short,int,unsigned,char2,char4,short2,short4,int2,int4,longlong2,uchar3}"))
        for (const std::string place :
             {"scratch", "cells", "(i % 3 == 0 ? scratch : i % 3 == 1 ? cells : own - 2 * i)"})
            probes.push_back(
                {"Memory", type + " through " + place,
                 fmt::format(
                     "typedef {} T; __shared__ __align__(16) u64 cells[1024]; __align__(16) u64 own[2]; u64* base = {} "
                     "+ 2 * i; base[0] = a; base[1] = b; asm volatile(\"\" ::: \"memory\");"
                     "T* items = (T*)base; const T moved = items[c % (16 / sizeof(T))]; items[e % (16 / sizeof(T))] = "
                     "moved; asm volatile(\"\" ::: \"memory\"); r = mix(base[0], base[1]) + @first(moved);",
                     type, place),
                 'l', "llss", 0, 0,
                 "template <typename T> __device__ long long @first(T v) { if constexpr (requires { v.x; }) return "
                 "v.x; else return v; }"});
    for (const std::string& form : expand("{ca.shared.global [%0]& [%1]& 4,ca.shared.global [%0]& [%1]& "
                                          "8,cg.shared.global [%0]& [%1]& 16,ca.shared.global [%0]& [%1]& 16& %2}"))
        probes.push_back(
            {"Memory", "cp.async." + form,
             "__shared__ ulonglong2 cells[512]; cells[i] = make_ulonglong2(1, 2); asm volatile(\"cp.async." +
                 replaced(form, "&", ",") +
                 R"(; cp.async.commit_group; cp.async.wait_group 0;" :: "r"((unsigned)__cvta_generic_to_shared(cells + i)), "l"(in + 4 * i), "r"(unsigned(c % 5 * 4)) : "memory"); r = mix(cells[i].x, cells[i].y);)",
             'l', "lls"});
    probes.push_back({"Memory", "malloc",
                      "u64* block = (u64*)malloc(8 * (1 + b)); for (int k = 0; k <= b; ++k) block[k] = a + k; r = "
                      "((volatile u64*)block)[c % (b + 1)]; free(block);",
                      'l', "lss"});
}

void addMathLibrary(std::vector<Probe>& probes) {
    for (const std::string& name :
         expand("{sin,cos,tan,asin,acos,atan,sinh,cosh,tanh,asinh,exp,exp2,exp10,expm1,log,log2,log10,log1p,cbrt,rsqrt,"
                "erf,erfc,tgamma,sinpi,normcdf,round,pow,atan2,hypot,fmod,remainder}")) {
        const bool takesTwo = isOneOf(name, "pow atan2 hypot fmod remainder");
        probes.push_back({"Mathematics", name + "f",
                          fmt::format("r = __float_as_uint({}f(__uint_as_float(a){}));", name,
                                      takesTwo ? ", __uint_as_float(b)" : ""),
                          'f', "ff", 0x1p-20, 0x1p-147});
        probes.push_back({"Mathematics", name,
                          fmt::format("r = __double_as_longlong({}(__longlong_as_double(a){}));", name,
                                      takesTwo ? ", __longlong_as_double(b)" : ""),
                          'd', "dd", 0x1p-49, 0x1p-1072});
    }
}
} // namespace

void addWarpProbes(std::vector<Probe>& probes) {
    for (const auto add : {addCollectives, addAtomics, addMultiplies, addFragments, addMemory, addMathLibrary})
        add(probes);
}
} // namespace wb::differential
