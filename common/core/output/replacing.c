#include "common/core/output/replacing.h"

#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/core/output/trace_folder.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Holds a profile's job row, or a text report's first screen. */
enum { HEAD_BYTES = 4096 };

static void encode(char *buffer, size_t size, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 ._-";
    buffer[0] = '\0';
    for (; *text; text++)
        text_append(buffer, size, strchr(plain, *text) ? "%c" : "%%%02x", (unsigned char)*text);
}

void replacing_describe(struct new_report *report, const struct prefix *prefix, const char *end)
{
    bool has_ended = strcmp(end, "finalize") == 0 || strcmp(end, "exit") == 0;
    *report = (struct new_report){.is_complete = has_ended && !prefix->exit_status,
                                  .replaces_before_unix_ns = prefix->replaces_before_unix_ns};
    encode(report->output_name, sizeof report->output_name, text_base_name(prefix->path));
    encode(report->batch_job, sizeof report->batch_job, prefix->batch_job);
    text_copy(report->launch, sizeof report->launch, prefix->launch);
    if (prefix->exit_status)
        text_append(report->failure, sizeof report->failure, "exit status %d", prefix->exit_status);
}

#define IN_PART " in part"

void replacing_note_missing_ranks(struct new_report *report)
{
    if (report->launch[0])
        text_append(report->launch, sizeof report->launch, IN_PART);
}

void replacing_label(const struct new_report *report, bool is_numbered, struct job_row *job)
{
    job->output_name = is_numbered ? report->output_name : NULL;
    job->batch_job = report->batch_job[0] ? report->batch_job : NULL;
    job->launch = report->launch[0] ? report->launch : NULL;
    job->failure = report->failure[0] ? report->failure : NULL;
}

static bool has_text(const char *row, const char *column, const char *value)
{
    char cell[512] = "";
    text_append(cell, sizeof cell, "\"%s\": \"%s\"", column, value);
    return strstr(row, cell);
}

#define PROFILE_OPENING "{\"format\": \"mpiprof\", \"version\": "
#define NOT_OURS "is not a report that mpiprof wrote"

/* The job's row in a profile's head, or NULL. A whole profile can be far too large to parse. */
static const char *find_job_row(char *head)
{
    char *row = strstr(head, ",\n\"job\": [\n");
    if (!text_starts_with(head, PROFILE_OPENING) || !row)
        return NULL;
    row = strchr(row, '[') + 2;
    row[strcspn(row, "\n")] = '\0';
    return row;
}

/* The row of STEM.json, if that is a regular file and a report of the job, or of part of it. */
static const char *find_own_row(const char *stem, const char *launch, char head[HEAD_BYTES])
{
    char path[PATH_MAX] = "", start[128] = "";
    struct stat status;
    if (!launch[0] || !text_append(path, sizeof path, "%s.json", stem) ||
        lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    text_read_file(path, head, HEAD_BYTES);
    const char *row = find_job_row(head);
    text_append(start, sizeof start, "\"launch\": \"%.*s", (int)strcspn(launch, " "), launch);
    return row && strstr(row, start) ? row : NULL;
}

static bool improves_on_own(const struct new_report *report, const char *stem)
{
    char head[HEAD_BYTES];
    const char *row = find_own_row(stem, report->launch, head);
    return row && has_text(row, "end", END_INCOMPLETE) &&
           (strstr(row, IN_PART "\"") || !strstr(report->launch, IN_PART));
}

bool replacing_has_final_report(const struct prefix *prefix)
{
    char stem[PATH_MAX], head[HEAD_BYTES];
    text_copy(stem, sizeof stem, prefix->path);
    for (int next = 2;; next++) {
        const char *row = find_own_row(stem, prefix->launch, head);
        if (row && !has_text(row, "end", END_INCOMPLETE))
            return true;
        if (!text_append(stem, sizeof stem, ".json") || access(stem, F_OK) != 0)
            return false;
        text_copy(stem, sizeof stem, prefix->path);
        text_append(stem, sizeof stem, ".%d", next);
    }
}

static const char *judge_profile(const struct new_report *report, char *head, bool is_numbered)
{
    const char *row = find_job_row(head);
    if (!row)
        return NOT_OURS;
    if (report->batch_job[0] && has_text(row, "batch_job", report->batch_job))
        return "is from the same batch job";
    if (is_numbered && !has_text(row, "output_name", report->output_name))
        return "was asked for by that name";
    bool has_ended = has_text(row, "end", "finalize") || has_text(row, "end", "exit");
    if (has_ended && !strstr(row, "\"failure\": \"") && !report->is_complete)
        return "is of a run that ended well";
    return NULL;
}

/* A log that holds the summary does not start with it. */
static bool is_text_report(const char *head)
{
    const char *divider = strstr(head, "  |  ");
    return divider && divider < strchrnul(head, '\n') &&
           strstr(head, "\nTime summed over all threads: ");
}

/* Reads the file's head, or gives a reason to keep it whatever it holds. */
static const char *judge_file(const struct new_report *report, const char *stem, const char *ending,
                              char head[HEAD_BYTES])
{
    char path[PATH_MAX] = "";
    struct stat status;
    head[0] = '\0';
    text_append(path, sizeof path, "%s%s", stem, ending);
    if (lstat(path, &status) != 0)
        return NULL;
    if (S_ISLNK(status.st_mode))
        return "is a symbolic link";
    if (!report->replaces_before_unix_ns)
        return "was there already";
    if (!S_ISREG(status.st_mode))
        return NOT_OURS;
    if (!(status.st_mode & S_IWUSR) || access(path, R_OK | W_OK) != 0)
        return "is protected";
    if (!text_read_file(path, head, HEAD_BYTES) || !head[0])
        return NOT_OURS;
    uint64_t written_ns = clock_timespec_ns(status.st_mtim);
    return written_ns < report->replaces_before_unix_ns ? NULL : "was written after this run began";
}

struct obstacle replacing_find_obstacle(const struct new_report *report, const char *stem,
                                        bool is_numbered)
{
    if (improves_on_own(report, stem))
        return (struct obstacle){NULL, NULL};
    char head[HEAD_BYTES];
    const char *reason = judge_file(report, stem, ".json", head);
    bool has_profile = head[0];
    if (!reason && has_profile)
        reason = judge_profile(report, head, is_numbered);
    if (reason)
        return (struct obstacle){".json", reason};

    reason = judge_file(report, stem, ".txt", head);
    if (!reason && head[0] && !is_text_report(head))
        reason = NOT_OURS;
    /* Only its profile could have said which run it is of. */
    if (!reason && head[0] && !has_profile &&
        (is_numbered || report->batch_job[0] || !report->is_complete))
        reason = "was there already";
    if (reason || !report->has_trace)
        return (struct obstacle){reason ? ".txt" : NULL, reason};

    reason = trace_folder_obstacle(stem, has_profile);
    return (struct obstacle){reason ? TRACE_FOLDER_ENDING : NULL, reason};
}

bool replacing_is_profile(const char *path)
{
    char head[sizeof PROFILE_OPENING];
    text_read_file(path, head, sizeof head);
    return strcmp(head, PROFILE_OPENING) == 0;
}
