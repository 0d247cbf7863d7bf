#include "libompprof/code/branch.h"
#include "libompprof/code/instructions.h"
#include "libompprof/code/tail_call.h"
#include "libompprof/entry/gomp_library.h"
#include "tests/unit/unit.h"

#include <dlfcn.h>

/* Never run. */
extern __attribute__((visibility("hidden"))) const char fake_runtime[], one_jump[], after_jump[],
    two_jumps[], no_jump[];
extern __attribute__((visibility("hidden"))) const char after_call_of_one_jump[],
    after_call_of_no_jump[], after_call_of_runtime[];
extern __attribute__((visibility("hidden"))) const char after_call_through_low[],
    after_call_through_high[], after_call_through_scratch[];
#if defined(__x86_64__)
enum { LOW_REGISTER = 3, HIGH_REGISTER = 13 };
extern __attribute__((visibility("hidden"))) const char far_when_true[], near_when_one[],
    falls_when_true[], fallen[], no_branch[];
__asm__(".text\n"
        "fake_runtime: ret\n"
        "one_jump: .cfi_startproc; nop; {disp32} jmp fake_runtime; after_jump: .cfi_endproc\n"
        "two_jumps: .cfi_startproc; {disp32} jmp fake_runtime; {disp32} jmp fake_runtime\n"
        ".cfi_endproc\n"
        "no_jump: .cfi_startproc; ret; .cfi_endproc\n"
        "call one_jump; after_call_of_one_jump: call no_jump; after_call_of_no_jump:\n"
        "call fake_runtime; after_call_of_runtime: nop; call *%rbx; after_call_through_low:\n"
        "call *%r13; after_call_through_high: call *%rax; after_call_through_scratch:\n"
        "far_when_true: add $16, %rsp; test %al, %al; {disp32} jne no_jump\n"
        "near_when_one: cmp $1, %al; je far_when_true\n"
        "falls_when_true: pop %rdx; test %al, %al; je no_branch; fallen: nop\n"
        "no_branch: .fill 16, 1, 0x90\n");

TEST(a_branch_is_followed_as_if_the_call_returned_true)
{
    CU_ASSERT_PTR_EQUAL(branch_when_true(far_when_true), no_jump);
    CU_ASSERT_PTR_EQUAL(branch_when_true(near_when_one), far_when_true);
    CU_ASSERT_PTR_EQUAL(branch_when_true(falls_when_true), fallen);
    CU_ASSERT_PTR_EQUAL(branch_when_true(no_branch), no_branch);
}
#else
enum { LOW_REGISTER = 19, HIGH_REGISTER = 28 };
__asm__(".text\n"
        "fake_runtime: ret\n"
        "one_jump: .cfi_startproc; nop; b fake_runtime; after_jump: .cfi_endproc\n"
        "two_jumps: .cfi_startproc; b fake_runtime; b fake_runtime; .cfi_endproc\n"
        "no_jump: .cfi_startproc; ret; .cfi_endproc\n"
        "bl one_jump; after_call_of_one_jump: bl no_jump; after_call_of_no_jump:\n"
        "bl fake_runtime; after_call_of_runtime: blr x19; after_call_through_low:\n"
        "blr x28; after_call_through_high: blr x0; after_call_through_scratch: nop\n");
#endif

TEST(a_tail_call_is_traced_to_its_jump)
{
    tail_call_add_runtime((struct code_range){(uintptr_t)fake_runtime, 1});
    CU_ASSERT_PTR_EQUAL(tail_call_behind(after_call_of_one_jump), after_jump);
    CU_ASSERT_PTR_EQUAL(tail_call_behind(after_call_of_no_jump), after_call_of_no_jump);
    CU_ASSERT_PTR_EQUAL(tail_call_behind(after_call_of_runtime), after_call_of_runtime);
    CU_ASSERT_PTR_EQUAL(tail_call_in(two_jumps), two_jumps + 1);
}

TEST(only_registers_that_outlive_a_call_are_named)
{
    CU_ASSERT_EQUAL(instruction_call_register(after_call_through_low), LOW_REGISTER);
    CU_ASSERT_EQUAL(instruction_call_register(after_call_through_high), HIGH_REGISTER);
    CU_ASSERT_EQUAL(instruction_call_register(after_call_through_scratch), -1);
}

TEST(unmapped_code_is_not_read)
{
    const void *nowhere = (const void *)0x1000;
    CU_ASSERT_EQUAL(range_around(nowhere).bytes, 0);
    CU_ASSERT_PTR_EQUAL(tail_call_behind(nowhere), nowhere);
    CU_ASSERT_PTR_EQUAL(branch_when_true(nowhere), nowhere);
    struct code_range text = range_around(one_jump);
    const char *last = (const char *)(text.start + text.bytes - 1);
    CU_ASSERT(range_is_readable(last, 1) && !range_is_readable(last, 2));
}

TEST(libgomp_is_told_from_other_libraries)
{
    void *libc = library_holding(dlsym(RTLD_NEXT, "printf"));
    CU_ASSERT(libc && !library_is_libgomp(libc) && !library_runtime_of(libc));
    void *libgomp = dlopen("libgomp.so.1", RTLD_LAZY);
    CU_ASSERT(library_is_libgomp(libgomp) && library_runtime_of(libgomp) == libgomp);
}
