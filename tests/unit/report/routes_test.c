/* Findings in jobs that reach MPI, sleep or OpenMP through a library or a wrapper. */
#include "common/sources/sleeps/rows.h"
#include "report/findings/findings.h"
#include "tests/unit/report/constructed.h"
#include "tests/unit/unit.h"

#define LIBRARY "11b"

/* Each is a stack, and the offset of its innermost frame. */
enum { AT_SOLVE = 100, AT_SETUP = 200, IN_ENTRY = 300, AT_REDUCE, AT_RECEIVE, AT_SEND, IN_KERNEL };

static void add_frame(const char *module, int64_t offset, int64_t caller, const char *function,
                      int64_t line)
{
    profile_add(&built.profile, ROWS_STACKS, &(struct stack_row){offset, caller, module, offset});
    profile_add(&built.profile, ROWS_LOCATIONS,
                &(struct location_row){module, offset, function, line > 0 ? "/src/job.c" : NULL,
                                       .line = line});
}

static void begin(int ranks, int threads)
{
    build_job(ranks, threads);
    build_sources();
    profile_add(&built.profile, ROWS_SAMPLING,
                &(struct sampling_row){SECOND / 100, "cpu", 1, NULL, UNKNOWN, 0, UNKNOWN});
    profile_add(&built.profile, ROWS_MODULES,
                &(struct module_row){LIBRARY, .path = "/usr/lib/libsolver.so"});
    add_frame(EXAMPLE_MODULE, AT_SOLVE, UNKNOWN, "main", AT_SOLVE);
    add_frame(EXAMPLE_MODULE, AT_SETUP, UNKNOWN, "main", AT_SETUP);
    add_frame(LIBRARY, IN_ENTRY, AT_SOLVE, "Solve", UNKNOWN);
    add_frame(LIBRARY, IN_KERNEL, IN_ENTRY, NULL, UNKNOWN);
}

static void add_work(int64_t stack, int rank, int thread, int seconds, int64_t region)
{
    profile_add(&built.profile, ROWS_SAMPLES,
                &(struct sample_row){stack, "useful", region > 0 ? EXAMPLE_MODULE : NULL, region,
                                     rank, thread, .samples = (wide_int)100 * seconds,
                                     .time_ns = seconds * SECOND});
}

static void add_caller(struct calls calls, int64_t stack, int seconds)
{
    profile_add(&built.profile, ROWS_MPI_CALLERS,
                &(struct caller_row){calls.name, EXAMPLE_MODULE, calls.line, stack, calls.rank,
                                     UNKNOWN, UNKNOWN, .time_ns = seconds * SECOND});
}

static void add_library_calls(struct calls calls)
{
    build_calls(calls);
    add_frame(LIBRARY, calls.line, IN_ENTRY, NULL, UNKNOWN);
    add_caller(calls, calls.line, (int)calls.seconds);
}

TEST(the_waits_under_one_call_of_a_library_are_one_finding)
{
    begin(2, 1);
    add_library_calls((struct calls){"MPI_Allreduce", AT_REDUCE, 1, 4, .peer = ALL});
    add_library_calls((struct calls){"MPI_Allreduce", AT_REDUCE, 0, 1e-5, .peer = ALL});
    add_library_calls((struct calls){"MPI_Recv", AT_RECEIVE, 1, 2, .peer = 0});
    add_work(IN_KERNEL, 0, 0, 9, UNKNOWN);
    add_work(IN_KERNEL, 1, 0, 3, UNKNOWN);
    REQUIRE(
        finds(0, 1,
              (struct expected){"collective_imbalance", AT_SOLVE, 0, 6, 3,
                                "Rank 0 spends 9.00 s in Solve, called from main (job.c:100); rank "
                                "1 spends 3.00 s there. "
                                "Rank 1 waits 6.00 s in Solve, called from main (job.c:100)."}));
    const struct finding *finding = built_analysis()->findings->items;
    CU_ASSERT(finding->cause_place.line == AT_SOLVE && finding->cause_thread == 0);
    CU_ASSERT_STRING_EQUAL(finding->entry, "Solve");
    CU_ASSERT_STRING_EQUAL(finding->cause_entry, "Solve");
}

TEST(tiny_messages_under_the_same_call_join_that_finding)
{
    begin(2, 1);
    add_library_calls((struct calls){"MPI_Allreduce", AT_REDUCE, 1, 4, .peer = ALL});
    add_library_calls((struct calls){"MPI_Allreduce", AT_REDUCE, 0, 1e-5, .peer = ALL});
    for (int rank = 0; rank < 2; rank++)
        add_library_calls(
            (struct calls){"MPI_Send", AT_SEND, rank, 1, .count = 100000, .manner = "short"});
    CU_ASSERT(finds(0, 1,
                    (struct expected){"collective_imbalance", AT_SOLVE, 0, 6, 2,
                                      "Tiny messages under that call cost another 2.00 s,"}));
}

/* The user called the unnamed code. Only another module's function says what that did. */
TEST(a_librarys_own_helper_is_not_its_entry)
{
    enum { UNNAMED = 400, IN_HELPER, IN_BLAS };
    begin(1, 1);
    profile_add(&built.profile, ROWS_MODULES,
                &(struct module_row){"b1a5", .path = "/usr/lib/libblas.so"});
    add_frame(LIBRARY, UNNAMED, AT_SETUP, NULL, UNKNOWN);
    add_frame(LIBRARY, IN_HELPER, UNNAMED, "clear_flags", UNKNOWN);
    add_frame("b1a5", IN_BLAS, UNNAMED, "dgemm_", UNKNOWN);
    add_work(IN_HELPER, 0, 0, 6, UNKNOWN);
    add_work(IN_BLAS, 0, 0, 3, UNKNOWN);
    const struct hotspots *own = &built_analysis()->samples.own_functions;
    REQUIRE(own->count == 2);
    CU_ASSERT_STRING_EQUAL(own->items[0]->function->name, "main");
    CU_ASSERT_STRING_EQUAL(own->items[1]->function->name, "dgemm_");
}

/* Both ranks spend 5 s on transfers from one caller, and only the other caller waits. */
TEST(a_wrappers_waiting_goes_to_the_caller_where_ranks_differ)
{
    enum { IN_WRAPPER = 7, FROM_SOLVE = 1007, FROM_SETUP = 2007 };
    begin(2, 1);
    profile_add(&built.profile, ROWS_STACKS,
                &(struct stack_row){FROM_SOLVE, AT_SOLVE, EXAMPLE_MODULE, IN_WRAPPER});
    profile_add(&built.profile, ROWS_STACKS,
                &(struct stack_row){FROM_SETUP, AT_SETUP, EXAMPLE_MODULE, IN_WRAPPER});
    for (int rank = 0; rank < 2; rank++) {
        struct calls calls = {"MPI_Allreduce", IN_WRAPPER, rank,
                              5 + 3 * rank,    ALL,        .bytes = 1 << 30};
        build_calls(calls);
        add_caller(calls, FROM_SETUP, 5);
        add_caller(calls, FROM_SOLVE, 3 * rank);
    }
    /* One late sample does not make it a function that works. */
    profile_add(&built.profile, ROWS_SAMPLES,
                &(struct sample_row){FROM_SOLVE, "useful", NULL, UNKNOWN, 1, 0, .samples = 1,
                                     .time_ns = SECOND / 2});
    CU_ASSERT(finds(0, 2, (struct expected){"large_transfers", AT_SETUP, 1, 10, 5, NULL}));
    CU_ASSERT(finds(1, 2,
                    (struct expected){"collective_imbalance", AT_SOLVE, 0, 3, 1.5,
                                      "MPI_Allreduce (job.c:7), called from main (job.c:100)."}));
}

/* Each of two threads spends 8 s in rand(), of which so many are in its lock. */
static void call_rand(int in_lock_s)
{
    enum { IN_RAND = 500, IN_LOCK };
    begin(1, 2);
    profile_add(&built.profile, ROWS_MODULES,
                &(struct module_row){"11bc", .path = "/usr/lib/libc.so.6"});
    add_frame("11bc", IN_RAND, AT_SETUP, "rand", UNKNOWN);
    add_frame("11bc", IN_LOCK, IN_RAND, "__lll_lock_wait_private", UNKNOWN);
    for (int thread = 0; thread < 2; thread++) {
        add_work(AT_SETUP, 0, thread, 2, UNKNOWN);
        add_work(IN_RAND, 0, thread, 8 - in_lock_s, UNKNOWN);
        add_work(IN_LOCK, 0, thread, in_lock_s, UNKNOWN);
    }
}

TEST(a_contended_lock_in_the_c_library_costs_all_of_its_call)
{
    call_rand(5);
    CU_ASSERT(finds(0, 1,
                    (struct expected){"lock_contention", AT_SETUP, 0, 16, 8,
                                      "Threads queue for a lock in rand."}));
    call_rand(1);
    CU_ASSERT_EQUAL(built_analysis()->findings->count, 0);
}

TEST(a_sleep_in_a_library_is_at_the_users_line)
{
    begin(1, 1);
    build_state(0, 0, THREAD_BLOCKED, 4);
    profile_add(&built.profile, ROWS_SLEEPS,
                &(struct sleep_row){IN_KERNEL, "blocked", "sleep", 0, 0, UNKNOWN, 4 * SECOND});
    CU_ASSERT(
        finds(0, 1,
              (struct expected){"blocked", AT_SOLVE, 0, 4, 4,
                                "4.00 s of sleep is in Solve, called from main (job.c:100)."}));
}

TEST(a_lack_of_samples_is_never_taken_for_sleep)
{
    static const char *const statuses[] = {"measured", "truncated", "off"};
    for (size_t index = 0; index < 2 * COUNT_OF(statuses); index++) {
        build_job(2, 1);
        if (index % 2)
            build_sources();
        profile_add(&built.profile, ROWS_SOURCES,
                    &(struct source_row){"samples", statuses[index / 2], NULL, 2});
        build_calls((struct calls){"MPI_Recv", 12, 1, 4, .peer = 0});
        REQUIRE(finds(0, 1, (struct expected){"late_sender", 12, 0, 4, 2, "samples"}));
        const char *text = built_analysis()->findings->items->text;
        CU_ASSERT(!says(text, "sleep") && !says(text, "CPU"));
    }
}

TEST(samples_are_scaled_down_to_a_threads_useful_time_and_never_up)
{
    begin(2, 1);
    build_state(0, 0, THREAD_BLOCKED, 4);
    add_work(AT_SOLVE, 0, 0, 6, UNKNOWN);
    add_work(AT_SETUP, 0, 0, 3, UNKNOWN);
    add_work(AT_SETUP, 1, 0, 1, UNKNOWN);
    const struct sample_analysis *samples = &built_analysis()->samples;
    REQUIRE(samples->lines.count == 2);
    CU_ASSERT(samples->lines.items[0]->figures.self.time_ns == 4 * SECOND);
    CU_ASSERT(samples->lines.items[1]->figures.self.time_ns == 3 * SECOND);
    CU_ASSERT(samples->in_state[SAMPLE_USEFUL].samples == 1000);
}
