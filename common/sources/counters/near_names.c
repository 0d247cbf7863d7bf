#include "common/sources/counters/near_names.h"

#include "common/base/text.h"

#include <ctype.h>
#include <string.h>

/* Levenshtein's, blind to letter case. `name` is shorter than NEAR_NAME_BYTES. */
static size_t distance_between(const char *typed, const char *name)
{
    size_t length = strlen(name), row[NEAR_NAME_BYTES];
    for (size_t column = 0; column <= length; column++)
        row[column] = column;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t column = 1; column <= length; column++) {
            size_t replaced = diagonal + (tolower((unsigned char)*typed) !=
                                          tolower((unsigned char)name[column - 1]));
            diagonal = row[column];
            row[column] = min_u64(replaced, min_u64(row[column], row[column - 1]) + 1);
        }
    }
    return row[length];
}

void near_names_offer(const char *name, void *near)
{
    struct near_names *names = near;
    if (strlen(name) >= NEAR_NAME_BYTES)
        return;
    struct near_name offered = {distance_between(names->typed, name), ""};
    if (offered.distance > strlen(names->typed) / 3 + 1 && !strcasestr(name, names->typed))
        return;
    for (size_t index = 0; index < names->count; index++)
        if (strcmp(names->best[index].text, name) == 0)
            return;
    text_copy(offered.text, sizeof offered.text, name);
    size_t at = names->count;
    for (; at > 0 && names->best[at - 1].distance > offered.distance; at--)
        names->best[at] = names->best[at - 1];
    names->best[at] = offered;
    names->count += names->count < MOST_NEAR_NAMES;
}
