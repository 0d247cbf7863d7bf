/* The saved profile: JSON with one array of row objects for each schema. */
#ifndef MPIPROF_REPORT_SAVED_SAVED_H
#define MPIPROF_REPORT_SAVED_SAVED_H

#include "common/profile/profile.h"

#include <stdio.h>

#define SAVED_FORMAT "mpiprof"
/* Paths and names are bytes, and a JSON string is Unicode. Text that is not UTF-8 is saved twice:
 * spelled for people in the field NAME, and exactly in the field NAME_hex. */
#define HEX_SUFFIX "_hex"

enum { SAVED_VERSION = 2, SAVED_PROBLEM_BYTES = 512 };

/* False if the stream or memory failed, and errno says which. */
bool saved_write(const struct profile *profile, FILE *stream);

/* Fills an empty profile, then normalizes and checks it. On failure, `problem` is a phrase that
 * starts with "it" and the profile still needs releasing. */
bool saved_read(FILE *stream, struct profile *profile, char problem[SAVED_PROBLEM_BYTES]);

#endif
