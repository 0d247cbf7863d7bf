#include "report/saved/saved.h"

#include "common/base/text.h"
#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "tests/programs/scale/constructed.h"
#include "tests/unit/core/seeded_profile.h"
#include "tests/unit/report/example.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

#define START "{\"format\": \"mpiprof\", \"version\": 2"
#define JOB START ", \"job\": [{\"ranks\": 1, \"end\": \"exit\"}]"
#define WITH_WALL(wall) JOB ", \"ranks\": [{\"rank\": 0, \"wall_ns\": " wall "}]}"

static char problem[SAVED_PROBLEM_BYTES];

/* The profile needs releasing in any case. */
static bool read_bytes(const char *text, size_t bytes, struct profile *profile)
{
    profile_init(profile);
    FILE *stream = fmemopen((void *)text, bytes, "r");
    bool sound = saved_read(stream, profile, problem);
    fclose(stream);
    return sound;
}

static bool is_refused(const char *text, const char *cause)
{
    struct profile profile;
    bool sound = read_bytes(text, strlen(text), &profile);
    profile_release(&profile);
    return !sound && strstr(problem, cause);
}

static const char *saved_text(const struct profile *profile)
{
    static char text[1 << 14];
    FILE *stream = fmemopen(text, sizeof text, "w");
    CU_ASSERT(saved_write(profile, NULL, PACK_IF_LARGE, stream));
    fclose(stream);
    return text;
}

TEST(writing_then_reading_changes_nothing)
{
    struct profile written, read;
    example_init(&written);
    profile_add(&written, ROWS_MPI_PAIRS, &(struct mpi_pair_row){0, 1, INT64_MAX, WIDE_MAX});
    profile_add(
        &written, ROWS_SOURCES,
        &(struct source_row){"mpi", "off", "\"12345678901234567890\"\\\n\x1b gr\u00fcn", 3});
    const char *text = saved_text(&written);
    CU_ASSERT(text_starts_with(text, START));
    REQUIRE(read_bytes(text, strlen(text), &read));
    CU_ASSERT(profiles_are_equal(&read, &written));
    profile_release(&written);
    profile_release(&read);
}

static bool comes_back(const struct profile *written, enum packing packing)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&text, &bytes);
    CU_ASSERT(saved_write(written, NULL, packing, stream));
    fclose(stream);
    struct profile read;
    bool sound = read_bytes(text, bytes, &read);
    CU_ASSERT(profiles_are_equal(&read, written));
    free(text);
    profile_release(&read);
    return sound;
}

/* Releases the profile. Returns whether the reader took it as sound. */
static bool check_round_trip(struct profile *written)
{
    bool sound = comes_back(written, PACK_NEVER);
    CU_ASSERT_EQUAL(comes_back(written, PACK_ALWAYS), sound);
    profile_release(written);
    return sound;
}

static void fill_required_cells(struct profile *profile)
{
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        for (size_t index = 0; index < schema_of(kind)->column_count; index++)
            for (size_t position = 0; position < profile->sets[kind].count; position++) {
                const struct column *column = &schema_of(kind)->columns[index];
                const void *row = profile_row(profile, kind, position);
                if (!column->required || column_is_known(column, row))
                    continue;
                if (column->type == COLUMN_TEXT)
                    *column_text(column, row) = "known";
                else
                    column_set_value(column, (void *)row, 5);
            }
    profile_normalize(profile);
}

/* Such rows describe no job, which the reader finds only after it has taken them all. */
TEST(seeded_rows_of_every_table_are_read_as_they_were_written)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct profile written;
        seeded_profile(&written, seed);
        fill_required_cells(&written);
        check_round_trip(&written);
    }
}

TEST(seeded_jobs_are_read_as_they_were_written_whether_folded_or_not)
{
    for (int64_t seed = 0; seed < 8; seed++) {
        struct shape shape = {1 + 5 * seed, 1 + seed % 3, 2 + seed, seed, 0};
        struct profile written;
        profile_init(&written);
        for (int64_t rank = 0; rank < shape.ranks; rank++)
            constructed_add_rank(&written, &shape, rank);
        constructed_add_locations(&written, &shape);
        profile_normalize(&written);
        profile_fold(&written, 20);
        CU_ASSERT(check_round_trip(&written));
    }
}

TEST(blocks_keep_runs_steps_gaps_huge_numbers_and_any_text)
{
    static char long_text[200000];
    memset(long_text, '\xfc', sizeof long_text - 1);
    static const char *const texts[] = {"plain", "\"\\\n gr\u00fcn", "gr\xfcn", "gr\\xfcn", NULL};
    struct profile written;
    example_init(&written);
    for (int64_t row = 0; row < 3000; row++) {
        const int64_t lines[] = {UNKNOWN, 7, row, 3000 - row, row * row, INT64_MAX - row};
        long_text[0] = (char)('a' + row % 26);
        const char *file = row >= 100 && row < 110 ? long_text : texts[row / 3 % COUNT_OF(texts)];
        profile_add(&written, ROWS_LOCATIONS,
                    &(struct location_row){"packed", 16 * row, texts[row % COUNT_OF(texts)], file,
                                           .line = lines[row / 7 % COUNT_OF(lines)]});
        profile_add(&written, ROWS_MPI_SIZES,
                    &(struct mpi_size_row){"MPI_Send", NULL, row, 8, WIDE_MAX - row / 2});
    }
    profile_normalize(&written);
    check_round_trip(&written);
}

#define WITH_BLOCK(count, lines)                                                                   \
    JOB ", \"ranks\": [{\"rank\": 0, \"wall_ns\": 1}], \"locations\": [[" count                    \
        ", {\"module\": [[4, \"m\"]], \"offset\": [[4, 0, 8]], \"line\": " lines "}]]}"

TEST(a_block_means_what_the_manual_says)
{
    static const char text[] = WITH_BLOCK("4.0", "[[3, 9, -2], null]");
    struct profile profile;
    REQUIRE(read_bytes(text, strlen(text), &profile));
    const struct location_row *rows = profile.sets[ROWS_LOCATIONS].rows;
    REQUIRE(profile.sets[ROWS_LOCATIONS].count == 4);
    CU_ASSERT(rows[2].offset == 16 && rows[2].line == 5 && rows[3].line == UNKNOWN);
    CU_ASSERT(strcmp(rows[3].module, "m") == 0 && !rows[3].file);
    profile_release(&profile);
}

TEST(a_damaged_block_is_refused_with_the_cause)
{
    CU_ASSERT(is_refused(WITH_BLOCK("1025", "null"), "item 1 of \"locations\" is neither"));
    CU_ASSERT(is_refused(WITH_BLOCK("5", "null"), "\"module\" is not a list of one value"));
    CU_ASSERT(is_refused(WITH_BLOCK("4", "[1, 2, 3, 4, 5]"), "\"line\" is not a list"));
    CU_ASSERT(is_refused(WITH_BLOCK("4", "[1, [4, 2]]"), "\"line\" is not a list"));
    CU_ASSERT(is_refused(WITH_BLOCK("4", "7"), "\"line\" is not a list"));
    CU_ASSERT(is_refused(WITH_BLOCK("4", "[[4, 2, -1]]"), "\"line\" is not a whole number"));
    CU_ASSERT(is_refused(WITH_BLOCK("4", "[[4, null, 1]]"), "\"line\" is stepped"));
    CU_ASSERT(is_refused(WITH_BLOCK("4", "[[4, 2, 0.5]]"), "\"line\" is in a run"));
    CU_ASSERT(is_refused(START ", \"ranks\": [[1, {\"rank\": [0]}]]}", "\"wall_ns\" is missing"));
}

TEST(bytes_that_are_not_utf8_come_back_unless_their_spelling_was_edited)
{
    struct profile profile;
    example_init(&profile);
    profile_add(&profile, ROWS_SOURCES, &(struct source_row){"mpi", "off", "gr\xfcn", 3});
    char *text = (char *)saved_text(&profile);
    profile_release(&profile);
    REQUIRE(read_bytes(text, strlen(text), &profile));
    const struct source_row *source = profile_row(&profile, ROWS_SOURCES, 0);
    CU_ASSERT_STRING_EQUAL(source->reason, "gr\xfcn");
    profile_release(&profile);

    char *spelled = strstr(text, "gr\\\\xfcn");
    REQUIRE(spelled);
    spelled[0] = 'b';
    REQUIRE(read_bytes(text, strlen(text), &profile));
    source = profile_row(&profile, ROWS_SOURCES, 0);
    CU_ASSERT_STRING_EQUAL(source->reason, "br\\xfcn");
    profile_release(&profile);
}

TEST(a_respelled_profile_opens)
{
    static const char text[] = "\xef\xbb\xbf\r\n{\"ranks\": [{\"wall_ns\": 2e3, \"rank\": 0.0, "
                               "\"later\": [1]}],\r\n\"version\": 1.0, \"later\": {}, \"format\": "
                               "\"mpiprof\", \"job\": [{\"end\": \"exit\", \"ranks\": 1}]}\r\n";
    struct profile profile;
    REQUIRE(read_bytes(text, strlen(text), &profile));
    const struct rank_row *rank = profile_row(&profile, ROWS_RANKS, 0);
    CU_ASSERT(rank->wall_ns == 2000 && rank->pid == UNKNOWN && !rank->host);
    profile_release(&profile);
}

TEST(a_profile_cut_at_any_byte_is_called_truncated)
{
    struct profile profile;
    example_init(&profile);
    const char *text = saved_text(&profile);
    profile_release(&profile);
    size_t misjudged = 0;
    for (size_t bytes = 1; bytes < strlen(text) - 1; bytes++) {
        misjudged += read_bytes(text, bytes, &profile) || !strstr(problem, "truncated");
        profile_release(&profile);
    }
    CU_ASSERT_EQUAL(misjudged, 0);
}

TEST(a_refusal_names_its_cause)
{
    CU_ASSERT(is_refused(" \n", "empty"));
    CU_ASSERT(is_refused("rank,time\n", "not an mpiprof profile"));
    CU_ASSERT(is_refused("{\"name\": \"x\"}", "not an mpiprof profile"));
    CU_ASSERT(is_refused("{\"format\": \"mpiprof\", \"version\": 4}", "newer"));
    CU_ASSERT(is_refused("{\"format\": \"mpiprof\"}", "\"version\""));
    CU_ASSERT(is_refused(START ", }", "not valid JSON (line 1"));
    CU_ASSERT(is_refused(START ", \"job\": 3}", "\"job\" is not an array"));
    CU_ASSERT(is_refused(START ", \"job\": [3]}", "row 1 of \"job\""));
    CU_ASSERT(is_refused(JOB "}", "no ranks"));
    CU_ASSERT(is_refused(JOB ", \"job\": [{}]}", "\"job\" twice"));
    CU_ASSERT(is_refused(WITH_WALL("1") "\n\n{}", "(line 3: end of file expected"));
    CU_ASSERT(is_refused(START ",\n\"later\": [1\n2]}", "(line 3: ',' or ']' expected"));
    CU_ASSERT(is_refused(START ",\n\"later\": [nul\n]}", "(line 2: invalid token"));
    CU_ASSERT(is_refused("{\"format\": \"mpiprof\", \"job\": 3, \"version\": 4}", "newer"));
    CU_ASSERT(is_refused("{\"version\": \"1.2.0\", \"name\": \"x\"}", "not an mpiprof profile"));
}

TEST(only_version_1_needs_a_column_for_each_state_wherever_the_version_stands)
{
#define THREADS "\"threads\": [{\"rank\": 0, \"thread\": 0, \"role\": \"main\"}]"
    CU_ASSERT(is_refused("{\"format\": \"mpiprof\", \"version\": 1, " THREADS "}",
                         "\"useful_ns\" is missing"));
    CU_ASSERT(is_refused("{\"format\": \"mpiprof\", " THREADS ", \"version\": 1}",
                         "\"useful_ns\" is missing"));
    CU_ASSERT(is_refused("{\"format\": \"mpiprof\", " THREADS
                         ", \"ranks\": [{\"rank\": 0, \"wall_ns\": 1}], \"version\": 2}",
                         "does not describe a job"));
}

#define WITH_HEAP(version, unprofiled)                                                             \
    "{\"format\": \"mpiprof\", \"version\": " version                                              \
    ", \"job\": [{\"ranks\": 1, \"end\": \"exit\"}], \"ranks\": [{\"rank\": 0, \"wall_ns\": 5, "   \
    "\"unprofiled_ns\": " unprofiled "}], \"sources\": ["                                          \
    "{\"name\": \"memory\", \"status\": \"measured\", \"ranks\": 1}, "                             \
    "{\"name\": \"coverage\", \"status\": \"truncated\", \"reason\": \"why\", \"ranks\": 1}, "     \
    "{\"name\": \"samples\", \"status\": \"measured\", \"ranks\": 1}]}"

static const char *report_of(const char *text)
{
    struct profile profile;
    CU_ASSERT(read_bytes(text, strlen(text), &profile));
    return example_report(&profile, (struct text_options){0});
}

TEST(only_a_stopped_run_of_version_1_has_a_heap_and_line_counts_of_the_whole_run)
{
    const char *report = report_of(WITH_HEAP("1", "3"));
    CU_ASSERT(says(report, "memory: its figures cover the whole run"));
    CU_ASSERT(says(report, "coverage truncated: its figures cover the whole run"));
    CU_ASSERT(says(report, "coverage truncated: why") && !says(report, "samples measured"));
    CU_ASSERT(!says(report_of(WITH_HEAP("1", "0")), "whole run"));
    CU_ASSERT(!says(report_of(WITH_HEAP("2", "3")), "whole run"));
}

TEST(a_thread_needs_its_rank)
{
    CU_ASSERT(is_refused(JOB ", \"ranks\": [{\"rank\": 0, \"wall_ns\": 1}], \"threads\": "
                             "[{\"rank\": 1, \"thread\": 0, \"role\": \"main\"}]}",
                         "a row of \"threads\" names a rank that is not listed"));
}

TEST(a_figure_must_be_a_whole_number)
{
    static const char *const texts[] = {WITH_WALL("-1"), WITH_WALL("1.5"), WITH_WALL("1e40"),
                                        WITH_WALL("\"7\""), WITH_WALL("null")};
    for (size_t index = 0; index < COUNT_OF(texts); index++)
        CU_ASSERT(is_refused(texts[index], "\"wall_ns\""));
}

TEST(the_reports_are_told_from_the_profile)
{
    struct profile profile;
    example_init(&profile);
    CU_ASSERT(is_refused(example_report(&profile, (struct text_options){0}), "a text report"));
    example_init(&profile);
    CU_ASSERT(is_refused(example_json(&profile), "--format json"));
}
