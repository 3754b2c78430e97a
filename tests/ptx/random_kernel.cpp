#include "random_kernel.hpp"

#include <cctype>
#include <vector>

#include "tests/harness/harness.hpp"

namespace pixfuse::test {
namespace {

using std::string;
using std::to_string;

template <class T>
const T &one_of(const std::vector<T> &choices)
{
    return choices[rng().between(0, int(choices.size()) - 1)];
}

// In a pattern, a capital is a destination, and a small letter is a register or a number. See Generator::expand.
const std::vector<string> &patterns()
{
    static const std::vector<string> all = [] {
        std::vector<string> list = {
            "mov.b# $X,$x",
            "mov.u32 $W,%tid.x",
            "mov.pred $P,$p",
            "mov.pred $P,-1",
            "mov.pred $P,0",
            "not.b# $X,$x",
            "neg.s# $X,$x",
            "shl.b# $X,$x,$w",
            "shr.~# $X,$x,$w",
            "shr.b# $X,$x,$n",
            "shl.b# $X,$x,$n",
            "shr.~# $X,$x,$n",
            "mad.lo.~# $X,$x,$x,$x",
            "mul.wide.~32 $D,$w,$w",
            "mul.wide.~16 $W,$h,$h",
            "bfe.~32 $W,$w,$n,$n",
            "bfe.~64 $D,$d,$w,$n",
            "selp.b# $X,$x,$x,$p",
            "not.pred $P,$p",
            "cvt.~64.~32 $D,$w",
            "cvt.~32.~64 $W,$d",
            "cvt.~16.~32 $H,$w",
            "cvt.~8.~32 $W,$w",
            "cvt.~16.~64 $D,$d",
            "cvt.~32.~8 $W,$w",
            "div.u32 $W,%r7,$w",
            "rem.u32 $W,%r7,$w",
            // None of the rest may be folded.
            "add.sat.s32 $W,$w,$w",
            "add.cc.u32 $W,$w,$w",
            "addc.u32 $W,$w,$w",
            "mul.hi.~# $X,$x,$x",
            "mad.hi.~# $X,$x,$x,$x",
            "mad.wide.~32 $D,$w,$w,$d",
            "cvt.sat.u8.s32 $W,$w",
            "popc.b32 $W,$w",
            "setp.lt.and.~# $P,$x,$x,$p",
            "setp.eq.or.~# $P,$x,$x,!$p",
            "setp.lt.~# $P|$P,$x,$x",
            "setp.ge.~# _|$P,$x,$x",
            "setp.lo.u# $P,$x,$x",
            "mov.b64 {$W,$W},$d",
            "mov.b64 {_,$W},$d",
            "mov.b64 $D,{$w,$w}",
            "bar.red.popc.u32 $W,0,$p",
            "bar.red.or.pred $P,0,!$p",
            "shfl.sync.idx.b32 $W|$P,$w,$w,31,-1",
            "ld.shared.v2.u32 {$W,$W},[$w]",
            "atom.shared.add.u32 $W,[$w],$w",
            "vabsdiff.s32.s32.s32 $W,$w,$w",
            "st.shared.u32 [$w],$w",
        };
        for (const string name :
             {"add.~", "sub.~", "mul.lo.~", "div.~", "rem.~", "min.~", "max.~", "and.b", "or.b", "xor.b"})
            list.push_back(name + "# $X,$x,$x");
        for (const string name : {"eq", "ne", "lt", "le", "gt", "ge"})
            list.push_back("setp." + name + ".~# $P,$x,$x");
        for (const string name : {"and", "or", "xor"})
            list.push_back(name + ".pred $P,$p,$p");
        return list;
    }();
    return all;
}

class Generator {
public:
    string body()
    {
        // Names that look like those of another width, or like no register at all.
        text_ = ".reg .pred %skip,go;\n.reg .b16 %r_half;\n.reg .b32 sum,%r1x,%pair<2>;\n.reg .b64 %rs_wide;\n";
        live_ = {{"%p1", 1},  {"%skip", 1}, {"go", 1},    {"%rs1", 16},   {"%r_half", 16}, {"%r1", 32},
                 {"%r2", 32}, {"sum", 32},  {"%r1x", 32}, {"%pair1", 32}, {"%rd1", 64},    {"%rs_wide", 64}};
        for (const Register &reg : live_)
            line(reg.bits == 1 ? "mov.pred " + reg.name + "," + to_string(rng().between(0, 1))
                               : "mov.b" + to_string(reg.bits) + " " + reg.name + "," + number());
        for (int i = 0; i < random_kernel_constants; i++)
            line("mov.u32 " + fresh(32) + ",SPEC_" + to_string(i));
        // No pattern writes these: %r8 is the index in WORD(), %r7 is never known, and %r3 to %r5 count loops.
        line("mov.u32 %r8,SPEC_0");
        line("and.b32 %r8,%r8,31");
        line("mov.u32 %r7,%tid.x");
        statements(0);
        for (const Register &reg : live_)
            store(reg);
        return text_ + "ret;\n";
    }

private:
    struct Register {
        string name;
        int bits;
    };

    void line(const string &statement) { text_ += statement + (rng().one_in(8) ? "; " : ";\n"); }
    string guard() { return expand(rng().one_in(2) ? "@$p " : "@!$p "); }

    static string number()
    {
        return rng().pick<const char *>({"0", "1", "2", "3", "8", "16", "31", "32", "64", "-1", "-7", "255", "32768",
                                         "010", "0x1f", "2147483647", "-2147483648", "4294967295",
                                         "-9223372036854775807"});
    }

    // Declares a register, wherever the text has got to, which the next instruction must write.
    string fresh(int bits)
    {
        string name = "%t" + to_string(names_++) + "_";
        text_ += ".reg ." + (bits == 1 ? "pred" : "b" + to_string(bits)) + " " + name + ";\n";
        live_.push_back({name, bits});
        return name;
    }

    string any(int bits, size_t among) const
    {
        for (;;)
            if (const Register &reg = live_[rng().between(0, int(among) - 1)]; reg.bits == bits)
                return reg.name;
    }

    // ~ is s or u, and # is a width. $p, $h, $w and $d have 1, 16, 32 and 64 bits, $x has #, and $n is a small number.
    string expand(const string &pattern, bool may_declare = false)
    {
        const int width = rng().pick({16, 32, 32, 64});
        const size_t written = live_.size();
        const bool takes_numbers =
            pattern.find_first_of("{[") == string::npos && !pattern.starts_with("cvt") && !pattern.starts_with("bfe");
        string text;
        for (size_t i = 0; i < pattern.size(); i++) {
            if (pattern[i] != '$') {
                text += pattern[i] == '~'   ? rng().pick({"s", "u"})
                        : pattern[i] == '#' ? to_string(width)
                                            : string(1, pattern[i]);
                continue;
            }
            const char letter = pattern[++i];
            const int kind = std::tolower(letter);
            const int bits = kind == 'p' ? 1 : kind == 'h' ? 16 : kind == 'w' ? 32 : kind == 'd' ? 64 : width;
            if (kind == 'n')
                text += to_string(rng().between(0, 33));
            else if (kind != letter && may_declare && rng().one_in(2))
                text += fresh(bits);
            else
                text += kind == letter && bits > 1 && takes_numbers && rng().one_in(4) ? number() : any(bits, written);
        }
        return text;
    }

    void store(const Register &reg)
    {
        line(reg.bits == 1 ? "@" + reg.name + " st.shared.u32 [%r7]," + to_string(names_++)
                           : "st.shared.u" + to_string(reg.bits) + " [%r7]," + reg.name);
    }

    // What is declared here may not have been written afterwards, so it is stored and forgotten.
    void nested(int depth)
    {
        const size_t outer = live_.size();
        statements(depth + 1);
        for (; live_.size() > outer; live_.pop_back())
            store(live_.back());
    }

    void branch(int depth)
    {
        const string label = "L" + to_string(names_++);
        line(guard() + "bra " + label + "_else");
        nested(depth);
        line("bra.uni " + label + "_end");
        text_ += label + "_else:\n";
        nested(depth);
        text_ += label + "_end: ";
    }

    void loop(int depth)
    {
        const string label = "$L" + to_string(names_++);
        const string count = "%r" + to_string(3 + depth);
        line("mov.u32 " + count + ",0");
        text_ += label + ":\n";
        nested(depth);
        line("add.u32 " + count + "," + count + ",1");
        line("setp.lt.u32 %p8," + count + "," + to_string(rng().between(1, 3)));
        line("@%p8 bra " + label);
    }

    void statements(int depth)
    {
        for (int left = rng().between(1, depth ? 6 : 30); left; left--) {
            switch (rng().between(depth < 3 ? 0 : 3, 23)) {
            case 0:
            case 1: branch(depth); break;
            case 2: loop(depth); break;
            case 3:
            case 4: line(guard() + expand(one_of(patterns()))); break;
            case 5:
                line(expand(rng().pick({"mov.b32 $W,WORD(%r8)", "mov.b32 WORD(%r8),$w", "@$p mov.b32 WORD(%r8),$w"})));
                break;
            case 6:
                text_ += expand(
                    "{\n.reg .b32 %r<3>,sum;\nmov.b32 %r1,5;\nmov.b32 %r2,6; mov.b32 sum,7;\nadd.u32 $W,$w,%r1;\n}\n");
                break;
            case 7:
                line(rng().one_in(8) ? guard() + rng().pick({"ret", "exit"}) : expand("setp.lt.u32 $P,%r7,$n"));
                break;
            default: line(expand(one_of(patterns()), true));
            }
        }
    }

    string text_;
    std::vector<Register> live_;
    int names_ = 0;
};

} // namespace

string kernel_with(const string &body)
{
    return ".version 7.0\n.target sm_80\n.address_size 64\n.visible .entry k()\n{\n"
           ".reg .pred %p<9>;\n.reg .b16 %rs<9>;\n.reg .b32 %r<9>;\n.reg .b64 %rd<9>;\n" +
           body + "}\n";
}

string random_kernel() { return kernel_with(Generator().body()); }

} // namespace pixfuse::test
