#include "common/base/text.h"
#include "tests/unit/report/example.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static const struct text_options plain = {.saved_as = "run.json"};
static struct profile profile;

static void add_call(struct mpi_call_row call)
{
    profile_add(&profile, ROWS_MPI_CALLS, &call);
}

static bool is_plain_ascii(const char *text)
{
    for (; *text; text++)
        if (*text != '\n' && (*text < ' ' || *text > '~'))
            return false;
    return true;
}

TEST(the_first_screen_says_where_the_time_went)
{
    example_init(&profile);
    const char *text = example_summary(&profile, plain);
    CU_ASSERT(says(text, "./solver -n 5 | 3 ranks, 4 threads on 2 hosts | 10.0 s"));
    CU_ASSERT(says(text, "Useful work ##########################.............. 65.0% 26.0 s"));
    CU_ASSERT(says(text, "Parallel efficiency 65.0% = MPI balance 72.5% x communication "
                         "100.0% x OpenMP 89.7%"));
    CU_ASSERT(!says(text, "OpenMP overhead"));
}

TEST(tables_with_no_rows_are_left_out)
{
    example_init(&profile);
    const char *text = example_report(&profile, plain);
    CU_ASSERT(says(text, "MPI_Recv halo.c:88 6.00 s 15.0% 3 exchange"));
    CU_ASSERT(says(text, "MPI_Recv halo.c:88 0 2 2.00 s 5.00 s 1"));
    CU_ASSERT(!says(text, "Communicators") && !says(text, "Left out") && !says(text, "~"));
}

TEST(init_is_shown_apart_with_no_share)
{
    example_init(&profile);
    add_call(example_call("MPI_Init", AT_NO_LINE, 0, 30 * SECOND));
    const char *text = example_report(&profile, plain);
    const char *apart = strstr(text, "outside the measured time");
    CU_ASSERT(apart && strstr(text, "MPI_Init") > apart);
    CU_ASSERT(says(text, "MPI_Init solver+0x300 30.0 s 1 "));
}

TEST(an_estimate_is_marked)
{
    example_init(&profile);
    struct mpi_call_row poll = example_call("MPI_Test", AT_FLUX, 0, 4 * SECOND);
    poll.calls = 1000;
    add_call(poll);
    const char *text = example_report(&profile, plain);
    CU_ASSERT(says(text, "MPI_Test flux.c:52 ~4.00 s"));
    CU_ASSERT_EQUAL(count_of_text(text, "\n~ An estimate"), 1);
}

static void make_many_sites(void)
{
    example_init(&profile);
    for (int64_t site = 1; site <= 17; site++)
        add_call(example_call("MPI_Send", AT_NO_LINE + site, 0, 1000 * site));
}

TEST(a_long_table_says_what_it_left_out)
{
    make_many_sites();
    const char *text = example_report(&profile, (struct text_options){.saved_as = "it's.json"});
    CU_ASSERT(says(text, "Left out: 3 more rows, with 6.00 us in all."));
    CU_ASSERT(says(text, "mpiprof report 'it'\\''s.json' --all"));
    CU_ASSERT(!says(text, "solver+0x301"));

    make_many_sites();
    text = example_report(&profile, (struct text_options){.all_rows = true});
    CU_ASSERT(says(text, "solver+0x301") && !says(text, "Left out"));
}

TEST(long_and_hostile_names_neither_overflow_nor_hide_the_line)
{
    char name[2000] = "";
    while (text_append(name, sizeof name - 20, "space\x1b\xc3\xa9::"))
        ;
    text_append(name, sizeof name, "::go<int>");
    example_init(&profile);
    profile_add(
        &profile, ROWS_LOCATIONS,
        &(struct location_row){EXAMPLE_MODULE, AT_NO_LINE, name, "/src/mesh.cc", .line = 214});
    add_call(example_call("MPI_Reduce_scatter_block", AT_NO_LINE, 0, 9 * SECOND));
    profile_add(&profile, ROWS_MPI_FILES, &(struct mpi_file_row){.path = name, .reads = INT64_MAX});
    profile_add(&profile, ROWS_RANKS, &(struct rank_row){.command = "!\x07", .host = "\x1b[2J"});
    const char *text = example_report(&profile, plain);
    CU_ASSERT(says(text, "::go<>"));
    CU_ASSERT(says(text, "MPI_Reduce_scatter_block mesh.cc:214 9.00 s"));
    CU_ASSERT(says(text, "9,223,372,036,854,775,807"));
    CU_ASSERT(longest_line(text) <= 100);
    CU_ASSERT(is_plain_ascii(text));
}

static void make_many_gaps(void)
{
    static const struct source_row sources[] = {{"a", "off", NULL, 3},
                                                {"b", "measured", "static loops are not seen", 3},
                                                {"c", "truncated", "no room", 1},
                                                {"d", "measured", NULL, 3}};
    example_init(&profile);
    profile_add(&profile, ROWS_JOB, &(struct job_row){.ranks = 6, .end = "finalize"});
    for (size_t index = 0; index < COUNT_OF(sources); index++)
        profile_add(&profile, ROWS_SOURCES, &sources[index]);
}

TEST(each_gap_in_the_data_is_stated_once)
{
    make_many_gaps();
    const char *text = example_report(&profile, plain);
    CU_ASSERT(says(text, "3 ranks are missing, and in no figure: 3-5."));
    CU_ASSERT_EQUAL(count_of_text(text, " a off."), 1);
    CU_ASSERT_EQUAL(count_of_text(text, "static loops are not seen"), 1);
    CU_ASSERT_EQUAL(count_of_text(text, "c truncated on 1 rank: no room."), 1);
    CU_ASSERT(!says(text, " d measured"));

    make_many_gaps();
    CU_ASSERT(count_of_text(example_summary(&profile, plain), "\n") <= 24);
}

static const char *summary_on_terminal(const char *locale, const char *no_color)
{
    setenv("TERM", "xterm", true);
    setenv("LC_ALL", locale, true);
    setenv("NO_COLOR", no_color, true);
    example_init(&profile);
    return example_summary(&profile, (struct text_options){.for_terminal = true});
}

TEST(a_terminal_gets_blocks_and_colour_only_if_it_wants_them)
{
    const char *text = summary_on_terminal("C.UTF-8", "");
    CU_ASSERT(strstr(text, "\u2588") && strstr(text, "\x1b["));
    text = summary_on_terminal("C.UTF-8", "1");
    CU_ASSERT(strstr(text, "\u2588") && !strstr(text, "\x1b"));
    CU_ASSERT(is_plain_ascii(summary_on_terminal("C", "1")));
}
