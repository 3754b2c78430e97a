// What the specialiser makes of small texts: what it folds, what it leaves, and what it refuses.
#include "ptx/error.hpp"
#include "ptx/module.hpp"
#include "random_kernel.hpp"
#include "tests/harness/harness.hpp"

namespace pixfuse::test {
namespace {

using std::string;

constexpr int constants[] = {5};

// What becomes of the statements, when SPEC_0 is 5.
string fold(const string &body)
{
    constexpr std::string_view last_declaration = "%rd<9>;\n";
    const string kernel = kernel_with(body);
    const string text = specialise(ptx::Program(kernel), constants);
    const size_t begin = text.find(last_declaration) + last_declaration.size();
    return text.substr(begin, text.rfind('}') - begin);
}

void check_fold(const string &body, const string &wanted) { check_equal(fold(body), wanted, show(body) + " folded"); }

string refusal_of(const string &kernel)
{
    try {
        specialise(ptx::Program(kernel), constants);
    } catch (const ptx::Error &error) {
        return error.what();
    }
    return "accepted";
}

// %r1 is 5, %r2 is 6 and %p1 is true before the statement. It must be kept as it is, and `use` must become `wanted`.
void check_after(const string &statement, const string &use, const string &wanted)
{
    const string known = "mov.b32 %r1,5;\nmov.b32 %r2,6;\nmov.pred %p1,1;\n" + statement + "\n";
    check_fold(known + use + "\n", known + wanted + "\n");
}

void check_unknown_after(const string &statement, const string &use) { check_after(statement, use, use); }

TEST(specialise, folds_constants_and_drops_dead_blocks)
{
    check_fold("mov.u32 %r1,SPEC_0;\nmul.wide.s32 %rd1,%r1,-3;\nsetp.gt.s32 %p1,%r1,4;\n@%p1 bra A;\ntrap;\nA:\n"
               "@!%p1 bra B;\nadd.s32 %r3,%r2,%r1;\nmov.b32 WORD(%r1),%r3;\nret;\nB:\ntrap;\n",
               "mov.b32 %r1,5;\nmov.b64 %rd1,-15;\nmov.pred %p1,1;\nbra.uni A;\nA:\n"
               "add.s32 %r3,%r2,5;\nmov.b32 word5,%r3;\nret;\n");
}

TEST(prune, drops_what_nothing_names)
{
    CHECK_EQ(prune("ret;\nmov.b32 %r1,5;\nmov.b32 %r11,-6;\nmov.pred %p1,1;\nbra.uni A;\nA:\nB:\n"
                   "st.global.u32 [%rd1],%r11;\n@%p2 bra B;\n"),
             string("ret;\nmov.b32 %r11,-6;\nB:\nst.global.u32 [%rd1],%r11;\n@%p2 bra B;\n"));
}

TEST(prune, keeps_guarded_lines_and_jumps_over_code)
{
    const string kept =
        "ret;\n@%p1\nmov.b32 %r1,5;\n@%p1\nbra.uni A;\nA:\nbra.uni B;\ntrap;\nB:\nmov.b32 %r2,%tid.x;\n";
    CHECK_EQ(prune(kept), kept);
}

TEST(specialise, divides_by_shifting)
{
    check_fold("mov.u32 %r1,8;\ndiv.u32 %r2,%r3,%r1;\nrem.u32 %r4,%r3,%r1;\ndiv.s32 %r5,%r3,%r1;\n",
               "mov.b32 %r1,8;\nshr.u32 %r2,%r3,3;\nand.b32 %r4,%r3,7;\ndiv.s32 %r5,%r3,8;\n");
}

TEST(specialise, cuts_a_field_position_to_a_byte)
{
    check_fold("mov.u32 %r1,260;\nbfe.u32 %r2,%r3,%r1,8;\n", "mov.b32 %r1,260;\nbfe.u32 %r2,%r3,4,8;\n");
}

TEST(specialise, follows_a_predicate_of_any_name)
{
    for (const char *name : {"%skip", "skip", "%p1_", "%r9", "$p"}) {
        const auto named = [&](string text) {
            for (size_t at = text.find('?'); at != string::npos; at = text.find('?'))
                text.replace(at, 1, name);
            return text;
        };
        const string unknown =
            named(".reg .pred ?;\nsetp.eq.u32 ?,%r1,0;\n@? bra A;\ntrap;\nA:\n@!? bra B;\ntrap;\nB:\n");
        check_fold(unknown, unknown);
        check_fold(named(".reg .pred ?;\nsetp.eq.u32 ?,1,0;\n@? bra A;\nret;\nA:\ntrap;\n"),
                   named(".reg .pred ?;\nmov.pred ?,0;\nret;\n"));
    }
}

TEST(specialise, takes_both_ways_on_an_undeclared_predicate)
{
    const string body = "@%is_explicit_cluster bra A;\ntrap;\nA:\nret;\n";
    check_fold(body, body);
}

TEST(specialise, takes_a_width_from_the_declaration)
{
    check_fold(
        ".reg .b64 %pair,%r9;\n.reg.b16 %rd_low;\nmov.u64 %pair,1;\ncvt.s8.s32 %r9,255;\nmov.u16 %rd_low,65535;\n",
        ".reg .b64 %pair,%r9;\n.reg.b16 %rd_low;\nmov.b64 %pair,1;\nmov.b64 %r9,-1;\nmov.b16 %rd_low,-1;\n");
    const string unfollowed =
        ".reg .b8 byte;\n.reg .v2 .b32 v;\ncvt.u8.u32 byte,1;\nmov.b32 v.x,1;\nmov.b32 %r1,v.y;\n";
    check_fold(unfollowed, unfollowed);
}

TEST(specialise, forgets_what_it_cannot_work_out)
{
    for (const char *statement : {
             "bar.red.popc.u32 %r1,0,%p1;",
             "barrier.cta.red.popc.aligned.u32 %r1,0,%p1;",
             "@%p2 mov.u32 %r1,7;",
             "@!%p1 add.u32 %r1,%r2,1;",
             "@skip mov.u32 %r1,7;",
             "add.sat.s32 %r1,%r2,2147483647;",
             "add.cc.u32 %r1,%r2,1;",
             "addc.u32 %r1,%r2,1;",
             "mul.hi.u32 %r1,%r2,2;",
             "mad.lo.cc.u32 %r1,%r2,2,1;",
             "min.relu.s32 %r1,%r2,-1;",
             "add.s16x2 %r1,%r2,%r2;",
             "cvt.sat.u8.s32 %r1,%r2;",
             "min.s32 %r1,%r2,9,1;",
             "mov.b64 {%r1,%r3},%rd1;",
             "mov.b64 { %r3,%r1 },%rd1;",
             "mov.b64 {_,%r1},7;",
             "mov.b32 %r1,{%rs1,%rs2};",
             "ld.global.v2.u32{%r3,%r1},[%rd1];",
             "shfl.sync.idx.b32 %r1|%p2,%r2,0,31,-1;",
             "mov.u32 %r1,%r2+4;",
             "mov.u32 %r1,010;",
             "mov.u32\n%r1,\n7;",
             "call.uni (%r3,%r1),f,(%r2);",
             "call.uni\n(%r1),\n%rd1,\n(),\nprototype;",
             "tcgen05.ld.red.sync.aligned.32x32b.x2.min.u32 {%r3,%r4},%r1,[%r5];",
             "future.u32 [%rd1],%r1;",
             "{.reg .b16 h; cvt.u32.u16 %r1,h;}",
             "{\n{\n}\nmov.u32 %r1,7;\n}",
         })
        check_unknown_after(statement, "neg.s32 %r8,%r1;");
    for (const char *statement : {
             "bar.red.and.pred %p1,0,%p2;",
             "setp.eq.and.s32 %p1,%r1,5,%p2;",
             "setp.eq.s32 %p2|%p1,%r1,5;",
             "setp.eq.s32 _|%p1,%r1,5;",
             "setp.eq.s32 %p1|other,%r1,6;",
             "setp.lo.u32 %p1,%r1,5;",
             "and.pred %p1,%p1,!%p1;",
             "shfl.sync.idx.b32 %r3|%p1,%r2,0,31,-1;",
         })
        check_unknown_after(statement, "@%p1 bra A;\ntrap;\nA:");
}

TEST(specialise, remembers_what_is_only_read)
{
    for (const char *statement : {"@%p2 st.global.u32 [%rd1],%r1;", "@!skip st.shared.v2.u32 [%r1],{%r1,%r2};",
                                  "bar.sync %r1;", "popc.b32 %r3,%r1;", "@%p2 ret;", "@%p2 exit;", ".loc 1 20 3"})
        check_after(statement, "neg.s32 %r8,%r1;", "mov.b32 %r8,-5;");
}

TEST(specialise, takes_any_number_but_zero_as_true) { check_fold("mov.pred %p1,2;\n", "mov.pred %p1,1;\n"); }

TEST(specialise, keeps_scopes_apart)
{
    check_unknown_after("{\n.reg .b32 %r1;\nmov.u32 %r1,7;\n}", "neg.s32 %r8,%r1;");
    check_after("{\n.reg .b32 %r<2>;\nadd.u32 %r0,%r1,1;\n}", "neg.s32 %r8,%r2;", "mov.b32 %r8,-6;");
    const string wait = "{\n.reg .pred p;\nAGAIN:\nvote.sync.all.pred p,%p2,-1;\n@!p bra AGAIN;\n}";
    check_after(wait + "\n" + wait, "neg.s32 %r8,%r1;", "mov.b32 %r8,-5;");
    check_fold("bra A;\n{\ntrap;\n}\nA:\n", "bra.uni A;\nA:\n");
}

TEST(specialise, keeps_the_declarations_of_a_dead_block)
{
    check_fold(
        "bra A;\n.reg .b32 late;\n.pragma \"nounroll\";\n.shared .b32 word;\ntrap;\nA:\nld.shared.u32 late,[word];\n",
        "bra.uni A;\n.reg .b32 late;\n.shared .b32 word;\nA:\nld.shared.u32 late,[word];\n");
}

TEST(specialise, reads_statements_that_share_a_line)
{
    check_fold("mov.u32 %r1,1; mov.u32 %r1,2; bra A; trap; A: neg.s32 %r2,%r1;\n",
               "mov.b32 %r1,1;\nmov.b32 %r1,2;\nbra.uni A;\nA:\nmov.b32 %r2,-2;\n");
}

// On the first pass %r4 is 0. Each later pass would hand that on to the next register of the ring.
TEST(specialise, ends_on_a_ring_of_registers)
{
    const string loop =
        "A:\nmov.b32 %r2,%r3;\nmov.b32 %r3,%r4;\nand.b32 %r4,%r2,%r1;\nadd.u32 %r1,%r1,1;\n@%p1 bra A;\n";
    CHECK_CONTAINS(fold("mov.b32 %r1,0;\n" + loop), "mov.b32 %r3,%r4;\nand.b32 %r4,%r2,%r1;\n");
}

TEST(specialise, refuses_with_the_line)
{
    const std::pair<string, string> cases[] = {
        {"brx.idx %r1,targets;", "a jump table"},
        {"@%p1 brx.idx.uni %r1,targets;", "a jump table"},
        {".branchtargets A;", "directive is unknown"},
        {"bra %rd1;", "not a label"},
        {"bra MISSING;", "not a label"},
        {"{ @%p1 bra A; }", "only a plain branch"},
        {"jump.future A;", "only a plain branch"},
        {"@ %p1 bra A;", "no predicate"},
        {"#include <x>;", "no opcode"},
        {"@%p1 mov.u32 %r1,SPEC_0;", "a constant may only"},
        {"add.u32 %r1,%r2,SPEC_0;", "a constant may only"},
        {"{ mov.u32 %r1,SPEC_0; }", "nested scope"},
        {"{ mov.b32 %r1,WORD(%r2); }", "nested scope"},
        {"mov.b32 %r1,WORD(3);", "not a register"},
        {"mov.b32 WORD(%r1),WORD(%r1);", "another placeholder"},
        {"mov.b32 %r1,WORD(%r2);", "cannot work out the word"},
        {"mov.b32 %r1,WORD(%r3);", "cannot work out the word"},
    };
    for (const auto &[line, why] : cases) {
        const string refusal = refusal_of(kernel_with("mov.u32 %r3,1000;\n" + line + "\nA:\nret;\n"));
        CHECK_CONTAINS(refusal, why);
        CHECK_CONTAINS(refusal, "`" + line + "`");
    }
}

TEST(specialise, refuses_a_malformed_module)
{
    CHECK_CONTAINS(refusal_of(kernel_with("A:\nA:\n")), "defined twice");
    CHECK_CONTAINS(refusal_of(kernel_with("mov.u32 %r01,1;\n")), "`%r01`");
    CHECK_CONTAINS(refusal_of(kernel_with("mov.u32 %r1,SPEC_1;\n")), "no constant 1");
    CHECK_CONTAINS(refusal_of(".func f()\n{\nmov.u32 %r1,SPEC_0;\n}\n" + kernel_with("")), "not inlined");
    const string whole = kernel_with("A:\n{\n@%p1 mov.b64 {%r1,%r2},%rd1;\n}\n.loc 1 2 3\n@!%p1 bra A;\n");
    CHECK_EQ(refusal_of(whole), string("accepted"));
    for (size_t size = 0; size < whole.rfind('}'); size++)
        CHECK_CONTAINS(refusal_of(whole.substr(0, size)), "PTX");
}

} // namespace
} // namespace pixfuse::test
