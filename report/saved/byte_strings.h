/* Paths and names are bytes, and a JSON string is Unicode. Text that is not UTF-8 is saved twice:
 * spelled for people in the field NAME, and exactly in the field NAME_hex. */
#ifndef MPIPROF_REPORT_SAVED_BYTE_STRINGS_H
#define MPIPROF_REPORT_SAVED_BYTE_STRINGS_H

#include "common/profile/profile.h"

#include <jansson.h>

/* Writes the value of the field `name` and, if it is needed, the second field. */
bool byte_string_write(const char *name, const char *text, FILE *stream);

/* NULL if the field is no string. The text lasts as long as both the object and the profile. */
const char *byte_string_read(const json_t *object, const char *name, struct profile *profile);

#endif
