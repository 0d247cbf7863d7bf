#include "common/core/process.h"
#include "common/core/unwind/walk.h"
#include "tests/unit/core/isolated.h"

#include <execinfo.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MOST_COMPARED = 64 };

static struct walk_cache cache;

/* glibc's unwinder is the other route. It is unsafe only beside other threads. */
__attribute__((noinline)) static void compare_with_backtrace(void)
{
    void *expected[MOST_COMPARED];
    int count = backtrace(expected, MOST_COMPARED);
    struct walk walk;
    registers_from_here(&walk.registers);
    walk_begin(&walk, &cache);

    /* A sanitizer puts a frame of its own inside ours. */
    int index = 0;
    while (index < count && expected[index] != __builtin_return_address(0))
        index++;
    CU_ASSERT(count - index > 3);
    for (; index < count; index++) {
        REQUIRE(walk_next(&walk));
        CU_ASSERT((uintptr_t)expected[index] - walk.frame.address <= 1);
    }
    CU_ASSERT_FALSE(walk_next(&walk));
    CU_ASSERT(walk.is_complete);
}

static int compare_inside_library(const void *left, const void *right)
{
    compare_with_backtrace();
    return *(const int *)left - *(const int *)right;
}

ISOLATED_TEST(a_walk_agrees_with_backtrace_through_a_library)
{
    int values[] = {3, 1, 2};
    REQUIRE(process_start());
    qsort(values, COUNT_OF(values), sizeof *values, compare_inside_library);
}

/* On aarch64 a signal's frame has no unwind table, so a walk ends there. */
#if defined(__x86_64__)
static void compare_inside_handler(int number)
{
    (void)number;
    compare_with_backtrace();
}

ISOLATED_TEST(a_walk_agrees_with_backtrace_through_a_signal_frame)
{
    REQUIRE(process_start());
    backtrace(&(void *){NULL}, 1); /* which loads a library the first time */
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = compare_inside_handler}, NULL);
    raise(SIGUSR1);
}
#endif

ISOLATED_TEST(a_walk_on_a_stack_that_cannot_be_read_ends_incomplete)
{
    enum { BYTES = 1 << 16 };
    REQUIRE(process_start());
    char *forbidden = mmap(NULL, BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct walk walk;
    registers_from_here(&walk.registers);
    for (int number = 0; number < REGISTER_COUNT; number++)
        if (number != REGISTER_PC)
            walk.registers.values[number] = (uintptr_t)forbidden + BYTES / 2;
    walk_begin(&walk, &cache);
    CU_ASSERT_PTR_NOT_NULL(walk.frame.code);
    CU_ASSERT_FALSE(walk_next(&walk));
    CU_ASSERT_FALSE(walk.is_complete);
}

ISOLATED_TEST(code_in_no_module_has_no_caller)
{
    REQUIRE(process_start());
    struct walk walk;
    registers_from_here(&walk.registers);
    walk.registers.values[REGISTER_PC] = (uintptr_t)&walk;
    walk_begin(&walk, &cache);
    CU_ASSERT_PTR_NULL(walk.frame.code);
    CU_ASSERT_FALSE(walk_next(&walk));
}

TEST(a_module_belongs_to_whom_its_name_says)
{
    CU_ASSERT_EQUAL(code_owner_of("/opt/p/lib/mpiprof/mpi-mpich.so"), OWNER_MPI_WRAPPERS);
    CU_ASSERT_EQUAL(code_owner_of("/opt/p/lib/mpiprof/openmp.so"), OWNER_RELAY);
    CU_ASSERT_EQUAL(code_owner_of("/opt/p/lib/libmpiprof-core.so.0"), OWNER_PROFILER);
    CU_ASSERT_EQUAL(code_owner_of("/wheel/libgomp-a34b3233.so.1"), OWNER_LIBGOMP);
    CU_ASSERT_EQUAL(code_owner_of("/usr/lib/libm.so.6"), OWNER_SYSTEM);
    CU_ASSERT_EQUAL(code_owner_of("/home/me/openmp.so"), OWNER_PROGRAM);
    CU_ASSERT_EQUAL(code_owner_of("/home/me/libompute.so"), OWNER_PROGRAM);
}
