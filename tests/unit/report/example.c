#include "tests/unit/report/example.h"

#include "common/profile/checks/invariants.h"
#include "common/profile/registry.h"
#include "report/findings/findings.h"
#include "report/view.h"
#include "tests/programs/scale/constructed.h"

#include <stdlib.h>
#include <string.h>

struct mpi_call_row example_call(const char *name, int64_t offset, int64_t rank, int64_t time_ns)
{
    return (struct mpi_call_row){.name = name,
                                 .module = EXAMPLE_MODULE,
                                 .offset = offset,
                                 .rank = rank,
                                 .calls = 1,
                                 .timed_calls = 1,
                                 .time_ns = time_ns,
                                 .min_ns = time_ns,
                                 .max_ns = time_ns};
}

void example_add_rank(struct profile *profile, int64_t rank, const char *command)
{
    profile_add(profile, ROWS_RANKS,
                &(struct rank_row){.rank = rank,
                                   .host = rank < 2 ? "ash" : "elm",
                                   .pid = UNKNOWN,
                                   .command = command,
                                   .wall_ns = 10 * SECOND,
                                   .init_ns = UNKNOWN,
                                   .finalize_ns = UNKNOWN,
                                   .peak_rss_bytes = UNKNOWN});
}

static void add_threads(struct profile *profile)
{
    static const struct {
        int64_t rank, thread, useful_s, mpi_s, wait_s, idle_s;
    } ledgers[] = {{0, 0, 9, 1, 0, 0}, {1, 0, 4, 5, 1, 0}, {1, 1, 3, 0, 0, 7}, {2, 0, 10, 0, 0, 0}};
    for (size_t index = 0; index < COUNT_OF(ledgers); index++)
        constructed_add_thread(
            profile,
            &(struct thread_row){.rank = ledgers[index].rank,
                                 .thread = ledgers[index].thread,
                                 .role = ledgers[index].thread ? "openmp" : "main",
                                 .cpu_ns = UNKNOWN},
            (wide_int[TIME_STATE_COUNT]){[THREAD_USEFUL] = ledgers[index].useful_s * SECOND,
                                         [THREAD_MPI] = ledgers[index].mpi_s * SECOND,
                                         [THREAD_OPENMP_WAIT] = ledgers[index].wait_s * SECOND,
                                         [THREAD_IDLE] = ledgers[index].idle_s * SECOND});
}

static void add_code(struct profile *profile)
{
    static const struct location_row locations[] = {
        {EXAMPLE_MODULE, AT_HALO, "exchange", "/src/halo.c", .line = 88},
        {EXAMPLE_MODULE, AT_HALO_AGAIN, "exchange", "/src/halo.c", .line = 88},
        {EXAMPLE_MODULE, AT_FLUX, "flux", "/src/flux.c", .line = 52},
    };
    profile_add(profile, ROWS_MODULES, &(struct module_row){EXAMPLE_MODULE, .path = "/opt/solver"});
    for (size_t index = 0; index < COUNT_OF(locations); index++)
        profile_add(profile, ROWS_LOCATIONS, &locations[index]);
}

static void add_activity(struct profile *profile)
{
    const struct mpi_call_row calls[] = {
        example_call("MPI_Recv", AT_HALO, 0, SECOND),
        example_call("MPI_Recv", AT_HALO, 1, 2 * SECOND),
        example_call("MPI_Recv", AT_HALO_AGAIN, 1, 3 * SECOND),
    };
    for (size_t index = 0; index < COUNT_OF(calls); index++)
        profile_add(profile, ROWS_MPI_CALLS, &calls[index]);
    for (int64_t thread = 0; thread < 2; thread++)
        profile_add(profile, ROWS_CONSTRUCTS,
                    &(struct construct_row){.kind = "parallel",
                                            .module = EXAMPLE_MODULE,
                                            .offset = AT_FLUX,
                                            .rank = 1,
                                            .thread = thread,
                                            .count = thread ? 0 : 1,
                                            .time_ns = (thread ? 3 : 2) * SECOND,
                                            .work_ns = (thread ? 3 : 1) * SECOND,
                                            .wait_ns = thread ? 0 : SECOND});
}

void example_init(struct profile *profile)
{
    profile_init(profile);
    profile_add(profile, ROWS_JOB,
                &(struct job_row){.ranks = 3, .end = "finalize", .started_unix_s = UNKNOWN});
    for (int64_t rank = 0; rank < 3; rank++)
        example_add_rank(profile, rank, "./solver -n 5");
    add_threads(profile);
    add_code(profile);
    add_activity(profile);
    profile_normalize(profile);
}

void example_analyse(struct analysis *analysis, struct profile *profile)
{
    char problem[256];
    profile_normalize(profile);
    if (!profile_check(profile, problem, sizeof problem) ||
        !analysis_build_with_findings(analysis, profile))
        abort();
}

static const char *render(struct profile *profile, struct text_options options,
                          bool (*write)(const struct analysis *, struct text_options, FILE *))
{
    static char text[1 << 16];
    struct analysis analysis;
    example_analyse(&analysis, profile);
    FILE *stream = fmemopen(text, sizeof text, "w");
    if (!stream || !write(&analysis, options, stream))
        abort();
    fclose(stream);
    analysis_release(&analysis);
    profile_release(profile);
    return text;
}

const char *example_report(struct profile *profile, struct text_options options)
{
    options.tables = "all";
    return render(profile, options, text_report_write);
}

const char *example_summary(struct profile *profile, struct text_options options)
{
    return render(profile, options, text_summary_write);
}

const char *example_json(struct profile *profile)
{
    return render(profile, (struct text_options){0}, json_view_write);
}

static bool starts_with_words(const char *text, const char *words)
{
    for (; *words; words++) {
        size_t matched = *words == ' ' ? strspn(text, " \n") : *text == *words;
        if (matched == 0)
            return false;
        text += matched;
    }
    return true;
}

bool says(const char *text, const char *words)
{
    for (; *text; text++)
        if (starts_with_words(text, words))
            return true;
    return false;
}

size_t count_of_text(const char *text, const char *part)
{
    size_t count = 0;
    for (text = strstr(text, part); text; text = strstr(text + 1, part))
        count++;
    return count;
}

size_t longest_line(const char *text)
{
    size_t longest = 0;
    while (*text) {
        size_t length = strcspn(text, "\n");
        longest = max_u64(longest, length);
        text += length + (text[length] == '\n');
    }
    return longest;
}

size_t example_row_count(const struct analysis *analysis, const char *path)
{
    struct report_tables tables;
    if (!tables_build(&tables, analysis))
        abort();
    size_t count = tables_find(&tables, path)->rows.count;
    tables_release(&tables);
    return count;
}

struct cell example_cell(const struct analysis *analysis, const char *path, size_t index,
                         const char *field)
{
    static struct table_row row;
    struct report_tables tables;
    if (index >= example_row_count(analysis, path) || !tables_build(&tables, analysis))
        abort();
    const struct report_table *table = tables_find(&tables, path);
    table_read(table, &table->rows, index, WITHOUT_LABELS, &row);
    tables_release(&tables);
    for (const struct cell *cell = row.cells; cell < row.cells + row.count; cell++)
        if (cell->field &&
            strcmp(field, cell->object ? phrase_format("%s.%s", cell->object, cell->field).text
                                       : cell->field) == 0)
            return *cell;
    abort();
}
