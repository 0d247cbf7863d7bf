#include "common/profile/registry.h"
#include "report/analysis/analysis.h"
#include "tests/unit/report/sampled.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static struct profile profile;

static const char *report_on(struct selection selection)
{
    static char text[1 << 16];
    struct analysis whole, analysis;
    struct profile part;
    sampled_init(&profile, true);
    example_analyse(&whole, &profile);
    profile_init(&part);
    selection_copy(&part, &profile, selection);
    example_analyse(&analysis, &part);
    FILE *stream = fmemopen(text, sizeof text, "w");
    if (!stream || !comparison_make(&analysis, &whole, selection) ||
        !text_report_write(&analysis, (struct text_options){.tables = "all"}, stream))
        abort();
    fclose(stream);
    analysis_release(&analysis);
    analysis_release(&whole);
    profile_release(&part);
    profile_release(&profile);
    return text;
}

TEST(a_rank_stands_beside_the_mean_rank)
{
    const char *text = report_on((struct selection){.rank = 2, .thread = UNKNOWN});
    CU_ASSERT(says(text, "./solver -n 5 | rank 2 of 3"));
    CU_ASSERT(says(text, "Useful work 10.0 s 8.67 s +1.33 s MPI 0 2.00 s -2.00 s"));
    CU_ASSERT(says(text, "flux flux.c 7.00 s 3.00 s +4.00 s norm norm.h 0 2.00 s -2.00 s"));
    CU_ASSERT(says(text, "MPI_Recv halo.c:88 0 2.00 s -2.00 s"));
    CU_ASSERT(says(text, "flux.c:60 flux 7.00 s 70.0% 700"));
    CU_ASSERT(!says(text, "norm.h:4") && !says(text, "missing"));
}

TEST(a_thread_stands_beside_the_mean_thread)
{
    const char *text = report_on((struct selection){.rank = 1, .thread = 1});
    CU_ASSERT(says(text, "thread 1 of rank 1 of 3"));
    CU_ASSERT(says(text, "norm norm.h 2.00 s 1.50 s +500 ms"));
    CU_ASSERT(says(text, "norm.h:4 norm 2.00 s 20.0% 200"));
    text = report_on((struct selection){.rank = UNKNOWN, .thread = 0});
    CU_ASSERT(says(text, "thread 0, summed over 3 ranks"));
    CU_ASSERT(says(text, "norm norm.h 4.00 s 4.50 s -500 ms"));
}

static bool is_refused(int64_t rank, int64_t thread, const char *words)
{
    char problem[256];
    return !selection_check(&profile, (struct selection){.rank = rank, .thread = thread}, problem,
                            sizeof problem) &&
           says(problem, words);
}

TEST(what_the_profile_lacks_cannot_be_selected)
{
    example_init(&profile);
    profile_add(&profile, ROWS_JOB, &(struct job_row){.ranks = 5, .end = "finalize"});
    example_add_rank(&profile, 3, "./solver");
    profile_normalize(&profile);
    CU_ASSERT(is_refused(5, UNKNOWN, "highest rank is 4"));
    CU_ASSERT(is_refused(4, UNKNOWN, "did not report"));
    CU_ASSERT(is_refused(3, UNKNOWN, "nothing was measured"));
    CU_ASSERT(is_refused(0, 1, "that rank has no thread"));
    CU_ASSERT(is_refused(UNKNOWN, 2, "no rank has a thread"));
    CU_ASSERT(!is_refused(1, 1, ""));
    profile_release(&profile);
}
