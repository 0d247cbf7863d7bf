/* JSON values for a profile's figures and texts; unknown ones are null. Each function takes over
 * the values that it is given and, like jansson, returns NULL when out of memory or given NULL. */
#ifndef MPIPROF_REPORT_RENDER_VALUES_H
#define MPIPROF_REPORT_RENDER_VALUES_H

#include "common/base/compiler.h"
#include "common/profile/numbers.h"

#include <jansson.h>

/* Text that is not UTF-8 has its other bytes spelled as \xNN. */
json_t *value_text(const char *text);
/* A real past 64 bits, which is the most that jansson and most readers keep whole. */
json_t *value_number(wide_int number);
/* Null for the folded ranks. */
json_t *value_rank(int64_t rank);
json_t *value_seconds(wide_int ns);

struct field {
    const char *name;
    json_t *value; /* with no name: an object whose fields are taken */
};

json_t *value_object(const struct field *fields, size_t count);

/* OBJECT({"calls", value_number(calls)}, {NULL, more_fields}) */
#define OBJECT(...)                                                                                \
    value_object((struct field[]){__VA_ARGS__}, COUNT_OF(((struct field[]){__VA_ARGS__})))

json_t *value_append(json_t *array, json_t *item);

json_t *value_array(const void *items, size_t count, size_t item_bytes,
                    json_t *(*convert)(const void *item));

#define ARRAY(items, count, convert) value_array(items, count, sizeof *(items), convert)

#endif
