#include "common/core/kernel/usage.h"
#include "common/profile/schema.h"
#include "tests/unit/core/isolated.h"

#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

static bool is_between(int64_t least, int64_t value, int64_t most)
{
    return least <= value && value <= most;
}

ISOLATED_TEST(counts_agree_with_getrusage_whatever_the_threads_name)
{
    prctl(PR_SET_NAME, "a) 1 2 (b");
    struct rusage before, after;
    struct usage usage;
    getrusage(RUSAGE_THREAD, &before);
    usage_read(usage_this_thread(), &usage);
    getrusage(RUSAGE_THREAD, &after);
    const int64_t *totals = usage.totals;
    CU_ASSERT(is_between(before.ru_minflt, totals[USAGE_MINOR_FAULTS], after.ru_minflt));
    CU_ASSERT(is_between(before.ru_majflt, totals[USAGE_MAJOR_FAULTS], after.ru_majflt));
    CU_ASSERT(is_between(before.ru_nvcsw, totals[USAGE_VOLUNTARY_SWITCHES], after.ru_nvcsw));
    CU_ASSERT(is_between(before.ru_nivcsw, totals[USAGE_INVOLUNTARY_SWITCHES], after.ru_nivcsw));
}

ISOLATED_TEST(a_pinned_thread_shows_its_cpu)
{
    int cpu = sched_getcpu();
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    REQUIRE(sched_setaffinity(0, sizeof only, &only) == 0);
    struct usage usage;
    char expected[16];
    usage_read(usage_this_thread(), &usage);
    snprintf(expected, sizeof expected, "%d", cpu);
    CU_ASSERT_STRING_EQUAL(usage.cpus, expected);
}

TEST(a_thread_that_does_not_exist_has_unknown_counts)
{
    struct usage usage;
    usage_read((struct kernel_thread){.id = 0, .cpu_clock = INT32_MAX}, &usage);
    for (int field = 0; field < USAGE_FIELD_COUNT; field++)
        CU_ASSERT_EQUAL(usage.totals[field], UNKNOWN);
    CU_ASSERT_STRING_EQUAL(usage.cpus, "");
}

ISOLATED_TEST(the_peak_remembers_memory_that_was_freed)
{
    enum { BYTES = 32 << 20 };
    void *memory = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    memset(memory, 1, BYTES);
    munmap(memory, BYTES);
    /* The kernel's count lags by some pages. */
    CU_ASSERT(usage_peak_rss_bytes() > BYTES / 2);
}
