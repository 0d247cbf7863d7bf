/* One value of a saved profile, to and from JSON. */
#ifndef MPIPROF_REPORT_SAVED_CELLS_H
#define MPIPROF_REPORT_SAVED_CELLS_H

#include "common/profile/profile.h"

#include <jansson.h>
#include <stdio.h>

/* Paths and names are bytes, and a JSON string is Unicode. Text that is not UTF-8 is saved twice:
 * spelled for people in the field NAME, and exactly in the field NAME_hex. */
#define HEX_SUFFIX "_hex"

bool saved_text_needs_hex(const char *text);

/* Writes the value of the field `name` and, if it is needed, the second field. False when out of
 * memory. A failure of the stream is left to ferror(). */
bool saved_text_write(const char *name, const char *text, FILE *stream);

/* The same for any column. */
bool saved_cell_write(const struct column *column, const void *row, FILE *stream);

/* From 0 up. Other tools may respell 1000 as 1e3 or 1000.0. */
bool saved_number_read(const json_t *value, wide_int *number);

/* `value` is NULL if it is missing, and `object` holds it as the field `name`. Returns NULL, or
 * what is wrong with it: "missing". A text lasts as long as both the value and the profile. */
const char *saved_cell_read(const struct column *column, const json_t *object, const char *name,
                            const json_t *value, void *row, struct profile *profile);

#endif
