/* The jobs of a folder, by the core time that they lost, and its files that hold none. */
#ifndef MPIPROF_REPORT_LIST_LISTING_H
#define MPIPROF_REPORT_LIST_LISTING_H

#include "report/base/arena.h"
#include "report/saved/summary.h"

struct listed_file {
    const char *path;
    const char *name; /* the end of that, within the folder */
    const char *user; /* who owns it, whatever it says itself; NULL if unknown */
};

struct listed_job {
    struct listed_file file;
    struct summary_row summary;
    int64_t version; /* of a saved profile's format; unknown for snapshots */
    bool is_old;     /* it has no summary, or has changed since */
    bool may_be_running;
    int64_t position;
};

enum refusal {
    FILE_UNREADABLE,
    FILE_DAMAGED,
    FILE_NEWER,
    FILE_FOREIGN,
    FILE_DRAFT,
    FILE_SUPERSEDED,
    REFUSAL_COUNT
};

struct refused_file {
    struct listed_file file;
    enum refusal refusal;
    const char *reason; /* starts with "it" */
};

struct listing {
    const char *folder;
    struct listed_job *jobs;
    size_t job_count;
    struct refused_file *refused;
    size_t refused_count;
    struct profile texts; /* only its pool is used */
    struct arena arena;
};

void listing_init(struct listing *listing, const char *folder);

/* A copy that lasts as long as the listing. NULL for NULL, or when out of memory. */
const char *listing_keep(struct listing *listing, const char *text);

/* These two copy the summary's texts and the reason. */
void listing_add_job(struct listing *listing, struct listed_job job);
void listing_refuse(struct listing *listing, struct listed_file file, enum refusal refusal,
                    const char *reason);

/* With errno as the reason. */
void listing_refuse_unreadable(struct listing *listing, struct listed_file file);

/* Adds the job with the summary of a sound profile, which takes a whole analysis. */
void listing_add_profile(struct listing *listing, struct listed_job job,
                         const struct profile *profile);

/* Keeps the best record of each job, and puts the greatest loss first and unknown ones last. False
 * if memory has run out. */
bool listing_sort(struct listing *listing);

void listing_release(struct listing *listing);

#endif
