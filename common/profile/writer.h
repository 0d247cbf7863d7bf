/* What the report plug-in offers the process that writes a job's report. */
#ifndef MPIPROF_PROFILE_WRITER_H
#define MPIPROF_PROFILE_WRITER_H

#include "common/profile/profile.h"

#include <stdio.h>

#define PROFILE_WRITER_PLUGIN "report"
#define PROFILE_WRITER_SYMBOL "mpiprof_profile_writer"

struct analysis;

/* The functions take a normalized profile that passes profile_check(), and run inside the user's
 * program: they leave its floating-point environment as it was. False means that the stream or
 * memory failed, and errno says which. `saved_as` is the path of the saved profile. */
struct profile_writer {
    /* Adds a location row for each place that the profile names. The profile may be partial. */
    void (*locate)(struct profile *profile);
    /* NULL when out of memory. The profile must outlive the result. */
    struct analysis *(*analyse)(const struct profile *profile);
    void (*release)(struct analysis *analysis); /* which may be NULL */
    /* With `packs`, even a small profile is saved in the compact form. */
    bool (*save)(const struct profile *profile, const struct analysis *analysis, bool packs,
                 FILE *stream);
    bool (*write_report)(const struct analysis *analysis, const char *saved_as, FILE *stream);
    /* The report's first screen. `saved_as` is NULL if the profile could not be saved. */
    bool (*write_summary)(const struct analysis *analysis, const char *saved_as, bool for_terminal,
                          FILE *stream);
    /* Fills an empty profile from a saved one. */
    bool (*load)(FILE *stream, struct profile *profile);
};

#endif
