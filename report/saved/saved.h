/* The saved profile: JSON with one array of rows for each schema. docs/profile-format.md has the
 * details. */
#ifndef MPIPROF_REPORT_SAVED_SAVED_H
#define MPIPROF_REPORT_SAVED_SAVED_H

#include "common/profile/profile.h"

#include <stdio.h>

#define SAVED_FORMAT "mpiprof"
#define SAVED_OPENING "{\"format\": \"" SAVED_FORMAT "\", \"version\": "
#define SAVED_LIMIT_BYTES (INT64_C(16) << 30) /* of the file, and of its rows in memory */
#define SAVED_TOO_MANY_ROWS "it has too many rows"

/* A file has the lowest version that can hold it, so that as many programs as possible read it. */
enum { SAVED_ROWS_VERSION = 2, SAVED_PACKED_VERSION = 3, SAVED_VERSION = SAVED_PACKED_VERSION };

enum { SAVED_PROBLEM_BYTES = 512 };

/* Whether long tables are saved by column, as in packed.h, or with an object for each row. */
enum packing { PACK_NEVER, PACK_IF_LARGE, PACK_ALWAYS };

struct summary_row;

/* The summary may be NULL. False if the stream or memory failed, and errno says which. */
bool saved_write(const struct profile *profile, const struct summary_row *summary,
                 enum packing packing, FILE *stream);

/* Fills an empty profile, then normalizes and checks it. On failure, `problem` is a phrase that
 * starts with "it" and the profile still needs releasing. */
bool saved_read(FILE *stream, struct profile *profile, char problem[SAVED_PROBLEM_BYTES]);

/* The same, but gives up with SAVED_TOO_MANY_ROWS once the rows take over `most_bytes` of memory.
 * Returns the file's format version, or 0 on failure. */
int saved_read_version(FILE *stream, uint64_t most_bytes, struct profile *profile,
                       char problem[SAVED_PROBLEM_BYTES]);

#endif
