/* The lists in which the user names modules and source folders, as their own or as libraries. */
#ifndef MPIPROF_REPORT_ANALYSIS_OWNERS_LISTS_H
#define MPIPROF_REPORT_ANALYSIS_OWNERS_LISTS_H

#include "common/base/settings.h"
#include "common/profile/profile.h"
#include "report/base/arena.h"

struct code_list_entry {
    const char *text;
    const char *resolved; /* an absolute path with its links followed; otherwise NULL */
    enum setting_id setting;
    bool has_matched;
};

struct code_lists {
    struct code_list_entry *entries;
    size_t count;
};

/* Makes the entries absolute that start at the working or the home folder. */
void code_list_make_absolute(const char *list, char absolute[SETTING_VALUE_BYTES]);

/* Whether either of the loaded settings has a list. */
bool code_lists_are_set(void);

/* If so, they replace both of the profile's. */
void code_lists_take_settings(struct profile *profile);

struct code_lists code_lists_read(const struct profile *profile, struct arena *arena);

/* The most exact entry that names the module or source file, or NULL. Marks all that name it. */
const struct code_list_entry *code_lists_match(const struct code_lists *lists, const char *path);

enum { UNMATCHED_BYTES = 1024 };

/* Says, in sentences, which entries match nothing. False if there are none. */
bool code_lists_describe_unmatched(const struct code_lists *lists, const struct profile *profile,
                                   char text[UNMATCHED_BYTES]);

#endif
