#include "common/core/output/publish.h"

#include "common/base/clock.h"
#include "common/base/descriptors.h"
#include "common/base/hash.h"
#include "common/base/message.h"
#include "common/base/text.h"
#include "common/core/output/trace_folder.h"
#include "common/profile/folding/fold.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

enum { MOST_NUMBERED_REPORTS = 100000 };

/* A file that is written under a temporary name beside its final one. */
struct draft {
    char path[PATH_MAX];
    char temporary[PATH_MAX];
    FILE *stream;
    bool is_private;
};

/* Advances *number to the first whose stem is free. */
static bool find_free_stem(const struct prefix *prefix, const struct new_report *report,
                           int *number, char *stem)
{
    for (; *number <= MOST_NUMBERED_REPORTS; ++*number) {
        text_copy(stem, PATH_MAX, prefix->path);
        if (*number > 1)
            text_append(stem, PATH_MAX, ".%d", *number);
        if (!replacing_find_obstacle(report, stem, *number > 1).ending)
            return true;
    }
    errno = EEXIST;
    return false;
}

/* The same people may read the new file as the old one, and failing that, fewer. */
static void take_permissions(int file, const char *old_path, const struct stat *old)
{
    char list[4096];
    ssize_t size = lgetxattr(old_path, ACCESS_LIST, list, sizeof list);
    bool has_no_list = size < 0 && errno != ERANGE;
    if (has_no_list)
        fremovexattr(file, ACCESS_LIST);
    bool has_same_groups =
        fchown(file, (uid_t)-1, old->st_gid) == 0 &&
        (has_no_list || (size > 0 && fsetxattr(file, ACCESS_LIST, list, (size_t)size, 0) == 0));
    fchmod(file, old->st_mode & (S_IRWXU | S_IRWXO | (has_same_groups ? S_IRWXG : 0)));
}

static bool draft_open(struct draft *draft, const char *stem, const char *ending)
{
    text_append(draft->path, PATH_MAX, "%s%s", stem, ending);
    struct stat old;
    bool replaces = !draft->is_private && lstat(draft->path, &old) == 0;
    int file = -1;
    errno = ENAMETOOLONG;
    if (text_append(draft->temporary, PATH_MAX, "%s.%x-%x.part", draft->path, (unsigned)getpid(),
                    (unsigned)clock_read_ns(CLOCK_REALTIME)))
        file = descriptor_move_high(
            open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                 replaces || draft->is_private ? S_IRUSR | S_IWUSR : DEFFILEMODE));
    if (file < 0) {
        draft->temporary[0] = '\0';
        return false;
    }
    if (replaces)
        take_permissions(file, draft->path, &old);
    draft->stream = fdopen(file, "w");
    if (!draft->stream)
        close(file);
    return draft->stream != NULL;
}

/* Stamps the file from this host's clock, which a run's start is also read from. A file server's
 * clock may differ, and the kernel's own stamps lag by up to a tick. */
static bool draft_close(struct draft *draft)
{
    struct timespec now[2];
    clock_gettime(CLOCK_REALTIME, &now[0]);
    now[1] = now[0];
    FILE *stream = draft->stream;
    draft->stream = NULL;
    if (fclose(stream) != 0)
        return false;
    utimensat(AT_FDCWD, draft->temporary, now, AT_SYMLINK_NOFOLLOW);
    return true;
}

static void draft_discard(struct draft *draft)
{
    int cause = errno;
    if (draft->stream)
        fclose(draft->stream);
    if (draft->temporary[0])
        unlink(draft->temporary);
    errno = cause;
}

/* Moves the draft into place. Fails with EEXIST if another process has just taken the name. */
static bool draft_claim(const struct draft *draft, const struct new_report *report,
                        const char *stem, bool is_numbered)
{
    if (link(draft->temporary, draft->path) == 0)
        return true;
    /* The lock on the old file lets only one of two processes replace it. It is best effort, as
     * are hard links: some file systems have neither. */
    int old = open(draft->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool contested = old >= 0 && flock(old, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    bool taken = contested || replacing_find_obstacle(report, stem, is_numbered).ending;
    errno = EEXIST;
    bool claimed = !taken && rename(draft->temporary, draft->path) == 0;
    if (old >= 0)
        close(old);
    return claimed;
}

static bool write_drafts(const char *stem, const struct contents *contents, struct draft *json,
                         struct draft *text)
{
    const struct profile_writer *writer = contents->writer;
    return draft_open(json, stem, ".json") &&
           writer->save(contents->profile, contents->analysis, false, json->stream) &&
           draft_close(json) && draft_open(text, stem, ".txt") &&
           writer->write_report(contents->analysis, json->path, text->stream) && draft_close(text);
}

static bool publish_as(const char *stem, bool is_numbered, const struct new_report *report,
                       const struct contents *contents)
{
    struct draft json = {.stream = NULL}, text = {.stream = NULL};
    bool published = write_drafts(stem, contents, &json, &text) &&
                     draft_claim(&json, report, stem, is_numbered) &&
                     rename(text.temporary, text.path) == 0;
    draft_discard(&json);
    draft_discard(&text);
    return published;
}

bool publish_report(const struct prefix *prefix, const struct contents *contents,
                    struct publication *publication)
{
    struct job_row *job = contents->profile->sets[ROWS_JOB].rows, unlabelled = *job;
    struct new_report report;
    replacing_describe(&report, prefix, job->end);
    report.has_trace = contents->profile->sets[ROWS_TRACES].count > 0;
    if (profile_rank_count(contents->profile) < job->ranks)
        replacing_note_missing_ranks(&report);
    bool published = false;
    int number = 1;
    for (; find_free_stem(prefix, &report, &number, publication->stem); number++) {
        replacing_label(&report, number > 1, job);
        published = publish_as(publication->stem, number > 1, &report, contents);
        if (published || errno != EEXIST)
            break;
    }
    *job = unlabelled;
    if (published && report.has_trace)
        trace_folder_prepare(publication->stem);
    publication->obstacle = published && number > 1
                                ? replacing_find_obstacle(&report, prefix->path, false)
                                : (struct obstacle){NULL, NULL};
    publication->is_numbered = number > 1;
    return published;
}

/* A sandbox may refuse the kernel's numbers. The rest still tells processes apart. */
static uint64_t random_number(void)
{
    uint64_t number = 0;
    (void)!getrandom(&number, sizeof number, GRND_NONBLOCK);
    return number ^ hash_add(hash_add(0, clock_read_ns(CLOCK_REALTIME)), (uint64_t)getpid());
}

bool publish_privately(const struct prefix *prefix, const struct contents *contents,
                       char stem[PATH_MAX])
{
    struct job_row *job = contents->profile->sets[ROWS_JOB].rows, unlabelled = *job;
    struct new_report report;
    replacing_describe(&report, prefix, job->end);
    replacing_label(&report, false, job);

    /* Others may see the draft's name, so it must not tell the final one. */
    char draft_stem[PATH_MAX] = "", path[PATH_MAX] = "";
    stem[0] = '\0';
    text_append(draft_stem, PATH_MAX, "%s-%016" PRIx64, prefix->path, random_number());
    text_append(stem, PATH_MAX, "%s-%016" PRIx64, prefix->path, random_number());
    text_append(path, PATH_MAX, "%s.json", stem);
    struct draft json = {.is_private = true};
    bool published =
        draft_open(&json, draft_stem, ".json") &&
        contents->writer->save(contents->profile, contents->analysis, true, json.stream) &&
        draft_close(&json) && rename(json.temporary, path) == 0;
    draft_discard(&json);
    *job = unlabelled;
    return published;
}

static uint64_t stamp_of(const char *stem, const char *ending)
{
    char path[PATH_MAX] = "";
    struct stat status = {0};
    text_append(path, sizeof path, "%s%s", stem, ending);
    lstat(path, &status);
    return hash_add(hash_add(hash_add(0, status.st_ino), (uint64_t)status.st_size),
                    clock_timespec_ns(status.st_mtim));
}

static uint64_t stamp_of_both(const char *stem)
{
    return hash_add(stamp_of(stem, ".json"), stamp_of(stem, ".txt"));
}

void publish_remember(const char *stem, struct written_report *report)
{
    report->written_boot_ns = clock_read_ns(CLOCK_BOOTTIME);
    report->stamp = stamp_of_both(stem);
    text_copy(report->stem, sizeof report->stem, stem);
}

bool publish_is_untouched(const struct written_report *report)
{
    return stamp_of_both(report->stem) == report->stamp;
}

bool publish_again(const struct written_report *report, const struct contents *contents)
{
    struct draft json = {.stream = NULL}, text = {.stream = NULL};
    bool published = write_drafts(report->stem, contents, &json, &text) &&
                     publish_is_untouched(report) && rename(json.temporary, json.path) == 0 &&
                     rename(text.temporary, text.path) == 0;
    draft_discard(&json);
    draft_discard(&text);
    return published;
}

void publish_announce(const struct prefix *prefix, const struct publication *publication)
{
    const struct obstacle *obstacle = &publication->obstacle;
    if (obstacle->ending)
        message_print("the report is in %s.txt (%s%s %s, and is kept)", publication->stem,
                      text_base_name(prefix->path), obstacle->ending, obstacle->reason);
    else
        message_print("the report is in %s.txt", publication->stem);
}

bool publish_check_writable(const struct prefix *prefix, char stem[PATH_MAX])
{
    struct draft json = {.stream = NULL};
    struct new_report report;
    replacing_describe(&report, prefix, "finalize");
    bool writable =
        find_free_stem(prefix, &report, &(int){1}, stem) && draft_open(&json, stem, ".json");
    draft_discard(&json);
    return writable;
}
