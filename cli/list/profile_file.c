#include "cli/list/profile_file.h"

#include "common/base/text.h"
#include "common/profile/registry.h"
#include "report/saved/saved.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* By its start, since a damaged profile is no JSON at all. */
static enum refusal refusal_of(int descriptor, const char *problem)
{
    char head[64] = "";
    ssize_t length = pread(descriptor, head, sizeof head - 1, 0);
    if (length < 0)
        return FILE_UNREADABLE;
    if (text_starts_with(head, SAVED_OPENING))
        return strtol(head + strlen(SAVED_OPENING), NULL, 10) > SAVED_VERSION ? FILE_NEWER
                                                                              : FILE_DAMAGED;
    /* A crash of the file system leaves an empty file, or one of zeros. */
    bool is_cut_or_blank = text_starts_with(SAVED_OPENING, head);
    return is_cut_or_blank || text_starts_with(problem, "it is damaged") ? FILE_DAMAGED
                                                                         : FILE_FOREIGN;
}

static void refuse_as_too_large(struct listing *listing, struct listed_file file)
{
    listing_refuse(listing, file, FILE_UNREADABLE,
                   "it has no summary, and it or its rows take over 256 MiB. If it is a profile, "
                   "`mpiprof merge` makes a copy with one");
}

static void read_whole(struct listing *listing, struct listed_file file, int descriptor)
{
    int copy = dup(descriptor);
    FILE *stream = copy >= 0 ? fdopen(copy, "r") : NULL;
    if (!stream) {
        listing_refuse_unreadable(listing, file);
        close(copy);
        return;
    }
    struct profile profile;
    profile_init(&profile);
    char problem[SAVED_PROBLEM_BYTES];
    int version = saved_read_version(stream, MOST_ANALYSED_BYTES, &profile, problem);
    if (version)
        listing_add_profile(listing, (struct listed_job){file, .version = version, .is_old = true},
                            &profile);
    else if (text_starts_with(problem, SAVED_TOO_MANY_ROWS))
        refuse_as_too_large(listing, file);
    else
        listing_refuse(listing, file,
                       ferror(stream) || profile.out_of_memory ? FILE_UNREADABLE
                                                               : refusal_of(descriptor, problem),
                       problem);
    profile_release(&profile);
    fclose(stream);
}

void profile_file_list(struct listing *listing, struct listed_file file, int descriptor)
{
    struct listed_job job = {.file = file};
    job.version = summary_read(descriptor, &job.summary, &listing->texts);
    struct stat status;
    if (job.version)
        listing_add_job(listing, job);
    else if (fstat(descriptor, &status) == 0 && status.st_size > MOST_ANALYSED_BYTES)
        refuse_as_too_large(listing, file);
    else
        read_whole(listing, file, descriptor);
}
