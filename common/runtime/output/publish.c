#include "common/runtime/output/publish.h"

#include "common/base/clock.h"
#include "common/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_NUMBERED_REPORTS = 100000 };

/* A file that is written under a temporary name beside its final one. */
struct draft {
    char path[PATH_MAX];
    char temporary[PATH_MAX];
    FILE *stream;
};

static bool may_replace(const struct stat *status, const struct prefix *prefix)
{
    uint64_t written_ns =
        (uint64_t)status->st_mtim.tv_sec * NS_PER_S + (uint64_t)status->st_mtim.tv_nsec;
    return !S_ISDIR(status->st_mode) && written_ns < prefix->replaces_before_unix_ns;
}

static bool is_in_the_way(const char *stem, const char *ending, const struct prefix *prefix)
{
    char path[PATH_MAX] = "";
    struct stat status;
    text_append(path, sizeof path, "%s%s", stem, ending);
    return lstat(path, &status) == 0 && !may_replace(&status, prefix);
}

/* Advances *number to the first whose stem is free. */
static bool find_free_stem(const struct prefix *prefix, int *number, char *stem)
{
    for (; *number <= MOST_NUMBERED_REPORTS; ++*number) {
        text_copy(stem, PATH_MAX, prefix->path);
        if (*number > 1)
            text_append(stem, PATH_MAX, ".%d", *number);
        if (!is_in_the_way(stem, ".json", prefix) && !is_in_the_way(stem, ".txt", prefix))
            return true;
    }
    errno = EEXIST;
    return false;
}

static bool draft_open(struct draft *draft, const char *stem, const char *ending)
{
    text_append(draft->path, PATH_MAX, "%s%s", stem, ending);
    errno = ENAMETOOLONG;
    if (text_append(draft->temporary, PATH_MAX, "%s.%x-%x.part", draft->path, (unsigned)getpid(),
                    (unsigned)clock_read_ns(CLOCK_REALTIME)))
        draft->stream = fopen(draft->temporary, "wxe");
    if (!draft->stream)
        draft->temporary[0] = '\0';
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
    utimensat(AT_FDCWD, draft->temporary, now, 0);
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
static bool draft_claim(const struct draft *draft, const struct prefix *prefix)
{
    if (link(draft->temporary, draft->path) == 0)
        return true;
    /* The lock on the old file lets only one of two processes replace it. It is best effort, as
     * are hard links: some file systems have neither. */
    int old = open(draft->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool contested = old >= 0 && flock(old, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    struct stat status;
    bool taken = contested || (lstat(draft->path, &status) == 0 && !may_replace(&status, prefix));
    errno = EEXIST;
    bool claimed = !taken && rename(draft->temporary, draft->path) == 0;
    if (old >= 0)
        close(old);
    return claimed;
}

static bool publish_as(const char *stem, const struct prefix *prefix,
                       const struct profile_writer *writer, const struct profile *profile)
{
    struct draft json = {.stream = NULL}, text = {.stream = NULL};
    bool published = draft_open(&json, stem, ".json") && writer->save(profile, json.stream) &&
                     draft_close(&json) && draft_open(&text, stem, ".txt") &&
                     writer->write_report(profile, json.path, text.stream) && draft_close(&text) &&
                     draft_claim(&json, prefix) && rename(text.temporary, text.path) == 0;
    draft_discard(&json);
    draft_discard(&text);
    return published;
}

bool publish_report(const struct prefix *prefix, const struct profile_writer *writer,
                    const struct profile *profile, char stem[PATH_MAX])
{
    for (int number = 1; find_free_stem(prefix, &number, stem); number++) {
        if (publish_as(stem, prefix, writer, profile))
            return true;
        if (errno != EEXIST)
            return false;
    }
    return false;
}

bool publish_rehearse(const struct prefix *prefix, char stem[PATH_MAX])
{
    struct draft json = {.stream = NULL};
    bool writable = find_free_stem(prefix, &(int){1}, stem) && draft_open(&json, stem, ".json");
    draft_discard(&json);
    return writable;
}
