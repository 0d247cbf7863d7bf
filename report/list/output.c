#include "report/list/output.h"

#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/profile/state/selective.h"
#include "report/base/figures.h"
#include "report/compare/common_tables.h"
#include "report/render/csv.h"
#include "report/render/text.h"

#include <errno.h>
#include <limits.h>

enum { SHOWN_JOBS = 20, SHOWN_OTHERS = 10, PROGRAM_COLUMNS = 16, USER_COLUMNS = 12 };

static const char *const refusal_names[REFUSAL_COUNT] = {
    [FILE_UNREADABLE] = "unreadable", [FILE_DAMAGED] = "damaged", [FILE_NEWER] = "newer",
    [FILE_FOREIGN] = "foreign",       [FILE_DRAFT] = "draft",     [FILE_SUPERSEDED] = "superseded",
};

static double hours_of(wide_int ns)
{
    return ns == UNKNOWN ? -1 : (double)ns / NS_PER_S / 3600;
}

static struct phrase phrase_hours(wide_int ns)
{
    double hours = hours_of(ns);
    if (hours < 0 || hours >= 99.5)
        return phrase_count(hours < 0 ? UNKNOWN : figure_of(hours));
    return ns > 0 && hours < 1e-4 ? phrase_text("<0.0001") : phrase_format("%.3g", hours);
}

static bool is_dump(const struct listed_job *job)
{
    return strcmp(job->summary.end, END_DUMP) == 0;
}

static bool is_unfinished(const struct listed_job *job)
{
    return strcmp(job->summary.end, END_INCOMPLETE) == 0;
}

/* A dump's time is also in the profile that its job writes at the end. */
static bool enters_total(const struct listed_job *job)
{
    return job->summary.lost_ns != UNKNOWN && !is_dump(job);
}

static bool needs_remark(const struct listed_job *job)
{
    return is_unfinished(job) || !enters_total(job);
}

static bool is_old(const struct listed_job *job)
{
    return job->is_old;
}

static struct phrase program_of(const char *command)
{
    char program[PATH_MAX] = "";
    if (command)
        text_append(program, sizeof program, "%.*s", (int)strcspn(command, " "), command);
    return phrase_keep_start(command ? text_base_name(program) : PHRASE_UNKNOWN, PROGRAM_COLUMNS);
}

static struct phrase user_of(const struct listed_job *job)
{
    return phrase_keep_start(job->file.user ? job->file.user : PHRASE_UNKNOWN, USER_COLUMNS);
}

/* The table would cut a title's start, so it must fit beside the other columns. */
static struct phrase finding_of(const struct summary_row *summary, const size_t *columns)
{
    const char *absence = summary->withheld ? "(not all causes were looked for)" : "(no finding)";
    return phrase_keep_start(summary->title ? summary->title : absence, *columns);
}

static struct phrase remark_on(const struct listed_job *job)
{
    const struct summary_row *summary = &job->summary;
    const char *unfinished = job->may_be_running ? "may be running" : "unfinished";
    const char *end = is_dump(job) ? "dump" : is_unfinished(job) ? unfinished : "";
    if (summary->missing_ranks == 0)
        return phrase_text(end);
    return phrase_format("%s%s%s of %s", end, *end ? ", " : "",
                         phrase_count(summary->ranks - summary->missing_ranks).text,
                         phrase_count_of(summary->ranks, "rank").text);
}

static void put_file(struct table_row *row, const struct listed_file *file, const char *heading)
{
    PUT(row, "path", NULL, TEXT(file->path), .role = CELL_KEY);
    PUT(row, NULL, heading, NAME(file->name));
}

ROW_FUNCTION(describe_job, const struct listed_job *job)
{
    const struct summary_row *summary = &job->summary;
    PUT(row, NULL, "#", NUMBER(job->position));
    PUT(row, "lost_core_hours", "Lost", REAL(hours_of(summary->lost_ns)),
        .label = LABEL(row, phrase_hours(summary->lost_ns)));
    PUT(row, "core_hours", NULL, REAL(hours_of(summary->core_ns)));
    PUT(row, "lost_share", "Share", SHARE(summary->lost_ns, summary->core_ns));
    PUT(row, "user", "User", TEXT(job->file.user), .label = LABEL(row, user_of(job)));
    PUT(row, "command", "Program", TEXT(summary->command),
        .label = LABEL(row, program_of(summary->command)));
    PUT(row, NULL, "First finding", NAME(summary->title),
        .label = LABEL(row, finding_of(summary, row->context)));
    PUT(row, "cores", "Cores", COUNT(summary->cores), .starts_block = true);
    PUT(row, "wall_s", "Time", TIME(summary->wall_ns));
    PUT(row, "batch_job", "Job", NAME(summary->batch_job));
    PUT(row, "end", "End", TEXT(summary->end), .label = LABEL(row, remark_on(job)));
    PUT(row, "may_be_running", NULL, FLAG(job->may_be_running));
    put_file(row, &job->file, "File");
    PUT(row, "started_unix_s", NULL, NUMBER(summary->started_unix_s));
    PUT(row, "ranks", NULL, COUNT(summary->ranks));
    PUT(row, "missing_rank_count", NULL, COUNT(summary->missing_ranks));
    PUT(row, "hosts", NULL, COUNT(summary->hosts));
    PUT(row, "format_version", NULL, NUMBER(job->version));
    PUT(row, "old", NULL, FLAG(job->is_old));
    PUT(row, "findings_withheld", NULL, TEXT(summary->withheld));
    if (!summary->kind) {
        PUT(row, "finding", NULL, NO_OBJECT);
        return;
    }
    size_t finding = row_open_object(row, "finding");
    PUT(row, "kind", NULL, TEXT(summary->kind), .csv_column = "finding_kind");
    PUT(row, "title", NULL, TEXT(summary->title), .csv_column = "finding");
    PUT(row, "gain_s", NULL, TIME(summary->gain_ns), .csv_column = "gain_s");
    PUT(row, "file", NULL, TEXT(summary->file), .csv_column = "file");
    PUT(row, "line", NULL, NUMBER(summary->line), .csv_column = "line");
    PUT(row, "function", NULL, TEXT(summary->function), .csv_column = "function");
    row_close_object(row, finding);
}

ROW_FUNCTION(describe_old, const struct listed_job *job)
{
    PUT(row, NULL, "#", NUMBER(job->position));
    PUT(row, NULL, "Version", NUMBER(job->version));
    put_file(row, &job->file, "File");
}

ROW_FUNCTION(describe_refused, const struct refused_file *refused)
{
    put_file(row, &refused->file, NULL);
    PUT(row, "user", NULL, TEXT(refused->file.user));
    PUT(row, "status", NULL, TEXT(refusal_names[refused->refusal]));
    PUT(row, "reason", NULL, TEXT(refused->reason));
}

struct totals {
    int64_t jobs, unfinished, old;
    int64_t summed; /* jobs, in the next two */
    wide_int core_ns, lost_ns;
    int64_t refused[REFUSAL_COUNT];
};

static struct totals totals_of(const struct listing *listing)
{
    struct totals totals = {.jobs = (int64_t)listing->job_count};
    for (size_t index = 0; index < listing->job_count; index++) {
        const struct listed_job *job = &listing->jobs[index];
        totals.unfinished += is_unfinished(job);
        totals.old += job->is_old;
        if (!enters_total(job))
            continue;
        totals.summed++;
        figure_add(&totals.core_ns, job->summary.core_ns);
        figure_add(&totals.lost_ns, job->summary.lost_ns);
    }
    if (totals.summed == 0)
        totals.core_ns = totals.lost_ns = UNKNOWN;
    for (size_t index = 0; index < listing->refused_count; index++)
        totals.refused[listing->refused[index].refusal]++;
    return totals;
}

ROW_FUNCTION(describe_totals, const struct totals *totals)
{
    PUT(row, "jobs", NULL, COUNT(totals->jobs));
    PUT(row, "summed", NULL, COUNT(totals->summed));
    PUT(row, "core_hours", NULL, REAL(hours_of(totals->core_ns)));
    PUT(row, "lost_core_hours", NULL, REAL(hours_of(totals->lost_ns)));
    PUT(row, "unfinished", NULL, COUNT(totals->unfinished));
    PUT(row, "old", NULL, COUNT(totals->old));
    for (int refusal = 0; refusal < REFUSAL_COUNT; refusal++)
        PUT(row, refusal_names[refusal], NULL, COUNT(totals->refused[refusal]));
}

static struct report_tables tables_for_scripts(const struct listing *listing,
                                               const struct totals *totals)
{
    struct report_tables tables = {0};
    ADD_TABLE(&tables, "totals", NULL, NULL, ITEMS(totals, 1, describe_totals),
              .form = TABLE_RECORD);
    ADD_TABLE(&tables, "jobs", "job", NULL, ITEMS(listing->jobs, listing->job_count, describe_job));
    ADD_TABLE(&tables, "other_files", "other_file", NULL,
              ITEMS(listing->refused, listing->refused_count, describe_refused));
    return tables;
}

bool listing_write_json(const struct listing *listing, FILE *stream)
{
    struct totals totals = totals_of(listing);
    struct report_tables tables = tables_for_scripts(listing, &totals);
    return comparison_write_json("mpiprof-list", &tables, stream);
}

bool listing_write_csv(const struct listing *listing, FILE *stream)
{
    // clang-format off
    static const char *const columns[] = {
        "kind", "lost_core_hours", "core_hours", "lost_share", "user", "command", "finding",
        "finding_kind", "gain_s", "file", "line", "function", "findings_withheld", "cores", "wall_s",
        "ranks", "missing_rank_count", "hosts", "batch_job", "started_unix_s", "end",
        "may_be_running", "format_version", "old", "path", "status", "reason",
    };
    // clang-format on
    struct totals totals = totals_of(listing);
    struct report_tables tables = tables_for_scripts(listing, &totals);
    errno = ENOMEM;
    bool written = !tables.arena.out_of_memory &&
                   csv_columns_write(columns, COUNT_OF(columns), &tables, stream);
    tables_release(&tables);
    return written;
}

static void write_totals(struct page *page, const struct listing *listing)
{
    struct totals totals = totals_of(listing);
    char text[1024] = "";
    text_append(text, sizeof text, "Jobs in %s: %s.", phrase_text(listing->folder).text,
                phrase_count(totals.jobs).text);
    if (totals.summed > 0)
        text_append(text, sizeof text, " %s took %s core-hours, and lost %s (%s).",
                    totals.summed < totals.jobs
                        ? phrase_format("%s of them", phrase_count(totals.summed).text).text
                    : totals.jobs == 1 ? "It"
                                       : "They",
                    phrase_hours(totals.core_ns).text, phrase_hours(totals.lost_ns).text,
                    phrase_share(totals.lost_ns, totals.core_ns).text);
    if (totals.unfinished > 0)
        text_append(text, sizeof text, " Unfinished: %s.", phrase_count(totals.unfinished).text);
    if (totals.old > 0)
        text_append(text, sizeof text, " Old or edited: %s.", phrase_count(totals.old).text);
    const char *lead = " Other files:";
    for (int refusal = 0; refusal < REFUSAL_COUNT; refusal++)
        if (totals.refused[refusal] > 0) {
            text_append(text, sizeof text, "%s %s %s", lead,
                        phrase_count(totals.refused[refusal]).text, refusal_names[refusal]);
            lead = ",";
        }
    page_paragraph(page, "", "%s%s", text, listing->refused_count ? "." : "");
}

static size_t room_for_titles(struct row_list jobs)
{
    enum { FIGURE_COLUMNS = sizeof "  <0.0001  >99.9%      " - 1 };
    size_t number = 1, user = strlen("User"), program = strlen("Program");
    for (size_t index = 0; index < jobs.count; index++) {
        const struct listed_job *job = row_list_item(&jobs, index);
        number = max_u64(number, strlen(phrase_number(job->position).text));
        user = max_u64(user, strlen(user_of(job).text));
        program = max_u64(program, strlen(program_of(job->summary.command).text));
    }
    return PAGE_COLUMNS - FIGURE_COLUMNS - number - user - program;
}

static struct phrase phrase_left_out(size_t rows)
{
    return phrase_format("Left out: %s. --all shows every row.",
                         phrase_count_of((int64_t)rows, "more row").text);
}

/* In prose, since a table would cut the reasons. */
static void write_refused(struct page *page, const struct listing *listing, size_t most_rows)
{
    if (listing->refused_count > 0)
        page_heading(page, "Other files");
    for (size_t index = 0; index < min_u64(listing->refused_count, most_rows); index++) {
        const struct refused_file *refused = &listing->refused[index];
        page_paragraph(page, "- ", "%s: %s.", phrase_text(refused->file.name).text,
                       phrase_keep_start(refused->reason, sizeof(struct phrase) - 1).text);
    }
    if (listing->refused_count > most_rows)
        page_paragraph(page, "", "%s", phrase_left_out(listing->refused_count - most_rows).text);
}

/* The rows are of jobs. */
static void add_text_table(struct report_tables *tables, const char *title, struct row_list rows,
                           size_t most_rows)
{
    size_t left_out = excess_u64(rows.count, most_rows);
    rows.count -= left_out;
    size_t *room = arena_array(&tables->arena, 1, sizeof *room);
    if (room)
        *room = room_for_titles(rows);
    ADD_TABLE(tables, "", NULL, title, rows, .form = TABLE_VIEW, .context = room);
    if (left_out > 0)
        tables_note(tables, "", "%s", phrase_left_out(left_out).text);
}

struct chosen_jobs {
    const struct listed_job **items;
    size_t count;
};

static struct chosen_jobs choose(const struct listing *listing,
                                 bool (*is_chosen)(const struct listed_job *), struct arena *arena)
{
    struct chosen_jobs chosen = {arena_array(arena, listing->job_count, sizeof(void *)), 0};
    for (size_t index = 0; chosen.items && index < listing->job_count; index++)
        if (is_chosen(&listing->jobs[index]))
            chosen.items[chosen.count++] = &listing->jobs[index];
    return chosen;
}

static bool is_ranked(const struct listed_job *job)
{
    return job->summary.lost_ns != UNKNOWN;
}

bool listing_write_text(const struct listing *listing, struct text_options options, FILE *stream)
{
    struct page page = page_open(stream, options);
    write_totals(&page, listing);
    size_t most_jobs = options.all_rows ? SIZE_MAX : SHOWN_JOBS;
    size_t most_others = options.all_rows ? SIZE_MAX : SHOWN_OTHERS;
    struct report_tables tables = {0};
    struct chosen_jobs ranked = choose(listing, is_ranked, &tables.arena);
    add_text_table(&tables, "Jobs by core-hours lost",
                   POINTERS(ranked.items, ranked.count, describe_job), most_jobs);
    if (ranked.count > 0)
        tables_note(&tables, "",
                    "Lost is the core-hours that were not useful work, and Share their part of "
                    "the job's. `mpiprof report FILE` says more.");

    /* Those that the first table has already need no second row. */
    struct chosen_jobs remarked = choose(listing, needs_remark, &tables.arena);
    while (remarked.count > 0 &&
           (uint64_t)remarked.items[0]->position <= min_u64(most_jobs, ranked.count))
        remarked.items++, remarked.count--;
    add_text_table(&tables, "Other jobs that are unfinished, or whose loss is unknown",
                   POINTERS(remarked.items, remarked.count, describe_job), most_others);

    struct chosen_jobs old = choose(listing, is_old, &tables.arena);
    add_text_table(&tables, "Old or edited profiles, which were analysed anew",
                   POINTERS(old.items, old.count, describe_old), most_others);
    page.arena.out_of_memory |= tables.arena.out_of_memory;
    for (size_t index = 0; !page.arena.out_of_memory && index < tables.count; index++)
        text_table_write(&page, &tables.items[index]);
    write_refused(&page, listing, most_others);
    tables_release(&tables);
    return page_close(&page);
}
