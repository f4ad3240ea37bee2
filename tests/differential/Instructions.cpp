// One probe for each form of each instruction that a lane does on its own.
#include "core/support/Text.h"
#include "tests/differential/Probes.h"

namespace wb::differential {
namespace {
std::string registerType(char kind) {
    return kind == 'p' ? "pred" : contains("hHB", {&kind, 1}) ? "b16" : contains("lNdM", {&kind, 1}) ? "b64" : "b32";
}

class Family {
public:
    Family(std::vector<Probe>& probes, const char* name) : m_probes(probes), m_name(name) {}

    /// `kinds` is the result, then the inputs. Without a space, the pattern is an opcode, and gets its operands added.
    /// Square brackets stand for PTX's braces, and "&" for a comma among the alternatives.
    void operator()(const std::string& pattern, const std::string& kinds, double relativeError = 0,
                    double absoluteError = 0) const {
        for (std::string text : expand(pattern)) {
            if (!contains(text, " "))
                text += std::string(" d,a,b,c,e").substr(0, 2 * kinds.size());
            text = replaced(replaced(replaced(text, "[", "{"), "]", "}"), "&", ",");
            m_probes.push_back(
                {m_name, text, bodyOf(text, kinds), kinds[0], kinds.substr(1), relativeError, absoluteError});
        }
    }

private:
    // The instruction runs in a loop of uneven length under a condition, so that lanes are masked in every way.
    static std::string bodyOf(const std::string& text, const std::string& kinds) {
        std::string ptx = "{ .reg .pred q; .reg .b32 t, u; .reg .b64 w; .reg .b16 x, y; ";
        for (size_t index = 0; index < kinds.size(); ++index) {
            const std::string type = registerType(kinds[index]);
            ptx += fmt::format(".reg .{} {}; ", type, "dabce"[index]);
            if (index > 0)
                ptx += fmt::format(
                    fmt::runtime(type == "pred" ? "setp.ne.u64 {1}, %{2}, 0; " : "cvt.u{0}.u64 {1}, %{2}; "),
                    type.substr(1), "dabce"[index], index);
        }
        const std::string type = registerType(kinds[0]);
        ptx += text +
               (type == "pred" ? "; selp.u64 %0, 1, 0, d; }" : fmt::format("; cvt.u64.u{} %0, d; }}", type.substr(1)));
        return fmt::format("_Pragma(\"unroll 1\") for (unsigned round = 0; round <= (i < 128 ? 0 : i * 7 % 3); "
                           "++round) if (i < 256 || (i + round) % 5 != 0) "
                           "asm volatile(\"{}\" : \"=l\"(r) : \"l\"(a), \"l\"(b), \"l\"(c), \"l\"(e));",
                           ptx);
    }

    std::vector<Probe>& m_probes;
    const char* m_name;
};

struct Width {
    std::string bits;
    char kind;

    std::string kinds(const std::string& pattern) const { return replaced(pattern, "T", {&kind, 1}); }
};
const std::array<Width, 3> widths{{{"16", 'h'}, {"32", 'r'}, {"64", 'l'}}};

void addIntegers(const Family& add) {
    for (const Width& width : widths) {
        const std::string& bits = width.bits;
        add("{add,sub,mul.lo,mul.hi,min,max}.{s,u}" + bits, width.kinds("TTT"));
        add("{mad.lo,mad.hi,sad}.{s,u}" + bits, width.kinds("TTTT"));
        add("{neg,abs}.s" + bits, width.kinds("TT"));
        add("{and,or,xor}.b" + bits, width.kinds("TTT"));
        add("{not,cnot}.b" + bits, width.kinds("TT"));
        for (const char* count : {"TTs", "TTr"})
            add("{shl.b,shr.b,shr.u,shr.s}" + bits + (count[2] == 'r' ? " d, a, b" : ""), width.kinds(count));
        add("setp.{eq,ne,lt,le,gt,ge}.{s,u}" + bits, width.kinds("pTT"));
        add("setp.{lo,ls,hi,hs}.u" + bits, width.kinds("pTT"));
        add("setp.lt.{and,or,xor}.s" + bits + " {d|q,q|d},a,b,{c,!c}", width.kinds("pTTp"));
        add("set.{eq,gt}.{u32,s32,f32}.s" + bits, width.kinds("rTT"));
        add("selp.b" + bits, width.kinds("TTTp"));
        add("slct.b" + bits + ".s32", width.kinds("TTTr"));
        add("slct{,.ftz}.b" + bits + ".f32", width.kinds("TTTf"));
    }
    add("or.b16 b,b,1; {div,rem}.{s,u}16 d,a,b", "hhh");
    add("{div,rem}.{s,u}32", "rrn");
    add("{div,rem}.{s,u}64", "llN");
    add("mul.wide.{s,u}16", "rhh");
    add("mad.wide.{s,u}16", "rhhr");
    add("mul.wide.{s,u}32", "lrr");
    add("mad.wide.{s,u}32", "lrrl");
    add("{add,sub}.sat.s32", "rrr");
    add("mul24.{lo,hi}.{s,u}32", "rrr");
    add("{mad24.lo.s32,mad24.lo.u32,mad24.hi.s32,mad24.hi.u32,mad24.hi.sat.s32,mad.hi.sat.s32}", "rrrr");
    add("{add.s16x2,add.u16x2,min.s16x2,max.s16x2,min.u16x2,max.u16x2,min.relu.s16x2,max.relu.s16x2,min.relu.s32,max."
        "relu.s32}",
        "rrr");
    add("{and,or,xor}.pred", "ppp");
    add("not.pred", "pp");
    add("{add.cc.u32 t&a&b; addc,sub.cc.u32 t&a&b; subc,mad.lo.cc.u32 t&a&b&c; addc,mad.hi.cc.s32 t&a&b&c; addc}{.u32 "
        "d&c&e,.cc.u32 d&c&e}",
        "rrrrr");
    add("add.cc.u32 t,a,b; madc.{lo,hi}.cc.{s,u}32 t,c,e,a; addc.u32 d,t,b", "rrrrr");
    add("{add.cc.u64 w&a&b; addc.cc.u64 w&c&e; addc,sub.cc.u64 w&a&b; subc.cc.u64 w&c&e; subc,mad.lo.cc.u64 w&a&b&c; "
        "madc.hi.cc.u64 w&a&b&e; addc}.u64 d,w,0",
        "lllll");
    add("mov.b32 d,a; @!c add.u32 d,a,b", "rrrp");
}

void addBits(const Family& add) {
    for (const Width& width : std::span(widths).subspan(1)) {
        add("{popc.b,clz.b,bfind.u,bfind.s,bfind.shiftamt.u,bfind.shiftamt.s}" + width.bits, width.kinds("rT"));
        add("brev.b" + width.bits, width.kinds("TT"));
        add("bfe.{u,s}" + width.bits, width.kinds("TTss"));
        add("bfi.b" + width.bits, width.kinds("TTTss"));
    }
    add("prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}", "rrrr");
    add("shf.{l,r}.{wrap,clamp}.b32", "rrrs");
    add("lop3.b32 d,a,b,c,{0x1,0x96,0xe8,0xca,0x80,0xfe,0x6a}", "rrrr");
    add("{dp4a,dp2a.lo,dp2a.hi}.{u,s}32.{u,s}32", "rrrr");
    add("bmsk.{wrap,clamp}.b32", "rss");
    add("szext.{wrap,clamp}.{u,s}32", "rrs");
    add("and.b32 b,b,31; sub.s32 c,c,35; shr.s32 c,c,2; fns.b32 d,a,b,c", "rrss");
    add("mov.b32 [x,y],a; mov.b32 d,[y,x]", "rr");
    add("mov.b64 [t,u],a; mov.b64 d,[u,t]", "ll");
    add("mov.b64 [x,_,y,_],a; mov.b64 d,[y,x,x,y]", "ll");
}

void addVideo(const Family& add) {
    add("{vadd,vsub,vabsdiff,vmin,vmax,vavrg}{2,4}.{u32.u32.u32,s32.s32.s32,s32.u32.s32}{,.sat,.add}", "rrrr");
    add("vset{2,4}.{u32.u32,s32.s32}.{eq,ne,lt,le,gt,ge}{,.add}", "rrrr");
    add("{vadd4,vmin4}.s32.s32.u32.sat d.b310,a.b0527,b.b4416,c", "rrrr");
    add("{vsub2,vmax2}.u32.s32.u32.sat d.h1,a.h03,b.h12,c", "rrrr");
    add("{vadd,vsub,vabsdiff,vmin,vmax}.{u32.u32.u32,s32.s32.s32,s32.u32.s32}{,.sat} d,{a&b,a.b1&b.h1}", "rrr");
    add("{vadd,vsub,vabsdiff}.{u32.u32.u32,s32.s32.s32}{.add,.min,.max} d,a.h0,b.b2,c", "rrrr");
    add("{vadd,vabsdiff}.{u32.u32.u32,s32.s32.s32} d.{b2,h0},a.h1,b.b0,c", "rrrr");
    add("{vshl,vshr}.{u32.u32,s32.s32}.u32.{clamp,wrap} d,{a,a.h1},b", "rrs");
    add("vset.{u32.u32,s32.s32}.{lt,eq}{ d&a&b.h0,.add d&a.b3&b&c}", "rrrr");
    add("vmad.{u32.u32.u32,s32.s32.s32}{,.po,.sat,.shr7,.shr15} d,a.h0,b.{h1,b2},c", "rrrr");
}

void addFloats(const Family& add) {
    const std::string rounding = "{.rn,.rz,.rm,.rp}";
    add("{add,sub,mul}" + rounding + "{,.ftz}{,.sat}.f32", "fff");
    add("fma" + rounding + "{,.ftz}{,.sat}.f32", "ffff");
    add("div" + rounding + "{,.ftz}.f32", "fff");
    add("{rcp,sqrt}" + rounding + "{,.ftz}.f32", "ff");
    add("{add,sub,mul,div}" + rounding + ".f64", "ddd");
    add("fma" + rounding + ".f64", "dddd");
    add("{rcp,sqrt}" + rounding + ".f64", "dd");
    add("{min,max}{,.ftz}{,.NaN}{,.xorsign.abs}.f32", "fff");
    add("{neg,abs}{,.ftz}.f32", "ff");
    add("{min,max,copysign}.f64", "ddd");
    add("copysign.f32", "fff");
    add("{neg,abs}.f64", "dd");
    const std::string relation = "{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}";
    add("setp." + relation + "{,.ftz}.f32", "pff");
    add("setp." + relation + ".f64", "pdd");
    add("set.{lt,neu}.{f32,u32}.f32", "rff");
    add("testp.{finite,infinite,number,notanumber,normal,subnormal}.f32", "pf");
    add("testp.{finite,infinite,number,notanumber,normal,subnormal}.f64", "pd");
    // ptxas fuses these, or does not.
    add("mul.f32 t,a,b; {add.f32 d&t&c,sub.f32 d&t&c,sub.f32 d&c&t,add.rn.f32 d&t&c,neg.f32 t&t; add.rn.f32 d&t&c}",
        "fmmm");
    add("mul.f32 t,a,b; mul.f32 u,c,e; {add,sub}.f32 d,{t&u,u&t}", "fmmmm");
    add("mul.f32 t,a,b; {neg,abs}.f32 u,t; sub.f32 d,u,c", "fmmm");
    add("mul.f32 t,a,b; sub.f32 u,t,c; {mul.rn,add}.f32 d,u,t", "fmmm");
    add("mul.f64 w,a,b; sub.f64 d,{w&c,c&w}", "dMMM");
}

// The bounds are those of the PTX manual, widened by the simulator's own rounding.
void addApproximations(const Family& add) {
    add("{rcp,sqrt,rsqrt,ex2}.approx{,.ftz}.f32", "ff", 0x1p-21, 0x1p-148);
    add("div.{approx,full}{,.ftz}.f32", "fmm", 0x1p-21);
    add("lg2.approx{,.ftz}.f32", "ff", 0x1p-21, 0x1p-21);
    add("{sin,cos}.approx{,.ftz}.f32", "fg", 0, 0x1p-20);
    add("tanh.approx.f32", "ff", 0x1p-10);
    add("{rcp.approx.ftz,rsqrt.approx.ftz,rsqrt.approx}.f64", "dM", 0x1p-19);
    add("{ex2,tanh}.approx.f16", "HH", 0x1p-9, 0x1p-24);
    add("{ex2,tanh}.approx.f16x2", "XX", 0x1p-9, 0x1p-24);
    add("{ex2.approx.ftz,tanh.approx}.bf16", "BB", 0x1p-7);
    add("{ex2.approx.ftz,tanh.approx}.bf16x2", "YY", 0x1p-7);
}

void addSmallFloats(const Family& add) {
    for (const Width& type : std::array<Width, 4>{{{"f16", 'H'}, {"f16x2", 'X'}, {"bf16", 'B'}, {"bf16x2", 'Y'}}}) {
        const bool isHalf = type.bits[0] == 'f';
        const std::string flush = isHalf ? "{,.ftz}" : "";
        add("{add,sub,mul}.rn" + flush + (isHalf ? "{,.sat}." : ".") + type.bits, type.kinds("TTT"));
        add("fma.rn" + flush + (isHalf ? "{,.sat,.relu}." : "{,.relu}.") + type.bits, type.kinds("TTTT"));
        add("{neg,abs}" + flush + "." + type.bits, type.kinds("TT"));
        add("{min,max}" + flush + "{,.NaN}{,.xorsign.abs}." + type.bits, type.kinds("TTT"));
        add("setp.{eq,lt,geu,nan}" + flush + "." + type.bits + (type.bits.ends_with('2') ? " {d|q,q|d},a,b" : ""),
            type.kinds("pTT"));
        add("set.{le,neu}." + type.bits + "." + type.bits, type.kinds("TTT"));
        add("set.gt.u32." + type.bits, type.kinds("rTT"));
    }
}

void addConversions(const Family& add) {
    const std::array<Width, 8> integers{
        {{"s8", 'h'}, {"u8", 'h'}, {"s16", 'h'}, {"u16", 'h'}, {"s32", 'r'}, {"u32", 'r'}, {"s64", 'l'}, {"u64", 'l'}}};
    const std::array<Width, 4> reals{{{"f32", 'f'}, {"f64", 'd'}, {"f16", 'H'}, {"bf16", 'B'}}};
    const auto convert = [&](const std::string& modifiers, const Width& to, const Width& from) {
        add("cvt" + modifiers + "." + to.bits + "." + from.bits, {to.kind, from.kind});
    };
    const auto sizeOf = [](const Width& type) { return std::stoi(type.bits.substr(1)); };
    for (const Width& integer : integers) {
        for (const Width& from : integers) {
            const bool holdsAll = integer.bits[0] == from.bits[0]
                                      ? sizeOf(integer) >= sizeOf(from)
                                      : integer.bits[0] == 's' && sizeOf(integer) > sizeOf(from);
            convert(holdsAll ? "" : "{,.sat}", integer, from);
        }
        for (const Width& real : std::span(reals).first(sizeOf(integer) == 8 ? 3 : 4)) {
            convert("{.rn,.rz,.rm,.rp}", real, integer);
            convert(real.kind == 'f' ? "{.rni,.rzi,.rmi,.rpi}{,.ftz}" : "{.rni,.rzi,.rmi,.rpi}", integer, real);
        }
    }
    for (const Width& real : reals)
        convert("{.rni,.rzi,.rmi,.rpi}", real, real);
    convert("{.ftz,.sat,.ftz.sat,.rmi.ftz}", reals[0], reals[0]);
    convert("{.rn,.rz,.rm,.rp}{,.ftz}{,.sat}", reals[0], reals[1]);
    convert("{,.ftz}", reals[1], reals[0]);
    for (const Width& small : std::span(reals).subspan(2))
        for (const Width& wide : std::span(reals).first(2)) {
            convert("{.rn,.rz,.rm,.rp}", small, wide);
            convert("", wide, small);
        }
    add("cvt.{rn,rz}{.relu,.satfinite,.relu.satfinite}.{f16,bf16}.f32", "Hf");
    add("cvt.rn{.ftz,.sat}.f16.f32", "Hf");
    add("cvt.{rn,rz}{,.relu}.{f16x2,bf16x2}.f32", "Xff");
    add("cvt.{rna,rn,rz}.tf32.f32 t,a; and.b32 d,t,0xffffe000", "rm");
    add("cvt.rn.satfinite{,.relu}.{e4m3x2,e5m2x2}.f32", "hff");
    add("cvt.rn.satfinite.{e4m3x2,e5m2x2}.f16x2", "hX");
    add("cvt.rn.f16x2.{e4m3x2,e5m2x2}", "Xh");
    add("cvt.pack.sat.{u,s}16.s32", "rrr");
    add("cvt.pack.sat.{u,s}{8,4,2}.s32.b32", "rrrr");
}
} // namespace

void addInstructionProbes(std::vector<Probe>& probes) {
    addIntegers({probes, "Integers"});
    addBits({probes, "Bits"});
    addVideo({probes, "Video"});
    addFloats({probes, "Floats"});
    addApproximations({probes, "Approximations"});
    addSmallFloats({probes, "SmallFloats"});
    addConversions({probes, "Conversions"});
}
} // namespace wb::differential
