#include "report/analysis/owners/lists.h"

#include "common/base/system_library.h"
#include "common/base/text.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"
#include "common/sources/samples/stacks.h"
#include "report/base/figures.h"
#include "report/base/phrases.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Moves *rest past the entry. False at the end of the list. */
static bool next_entry(const char **rest, char entry[SETTING_VALUE_BYTES])
{
    for (entry[0] = '\0'; !entry[0] && **rest; *rest += **rest != '\0') {
        size_t length = strcspn(*rest, ",:;\"\t\r\n");
        text_copy_trimmed(entry, SETTING_VALUE_BYTES, *rest, length);
        *rest += length;
    }
    for (size_t length = strlen(entry); length > 1 && entry[length - 1] == '/';)
        entry[--length] = '\0';
    return entry[0];
}

static bool starts_at(const char *entry, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(entry, folder, length) == 0 && (!entry[length] || entry[length] == '/');
}

void code_list_make_absolute(const char *list, char absolute[SETTING_VALUE_BYTES])
{
    char entry[SETTING_VALUE_BYTES], resolved[PATH_MAX];
    const char *home = getenv("HOME");
    absolute[0] = '\0';
    while (next_entry(&list, entry)) {
        bool is_home = home && starts_at(entry, "~");
        bool is_here = starts_at(entry, ".") || starts_at(entry, "..");
        text_append(absolute, SETTING_VALUE_BYTES, "%s%s%s", absolute[0] ? "," : "",
                    is_home ? home : "",
                    is_here && realpath(entry, resolved) ? resolved : entry + is_home);
    }
}

static const char *kept_setting(struct profile *profile, enum setting_id id)
{
    char list[SETTING_VALUE_BYTES];
    code_list_make_absolute(setting_value(id), list);
    const char *kept = list[0] ? string_pool_intern(&profile->strings, list) : NULL;
    profile->out_of_memory |= list[0] && !kept;
    return kept;
}

bool code_lists_are_set(void)
{
    return setting_value(SETTING_OWN_CODE)[0] || setting_value(SETTING_LIBRARY_CODE)[0];
}

void code_lists_take_settings(struct profile *profile)
{
    if (profile->sets[ROWS_JOB].count == 0 || !code_lists_are_set())
        return;
    struct job_row *job = profile->sets[ROWS_JOB].rows;
    job->own_code = kept_setting(profile, SETTING_OWN_CODE);
    job->library_code = kept_setting(profile, SETTING_LIBRARY_CODE);
}

static void add_entries(struct code_lists *lists, const char *list, enum setting_id setting,
                        struct arena *arena)
{
    char entry[SETTING_VALUE_BYTES], resolved[PATH_MAX];
    while (list && next_entry(&list, entry)) {
        const char *text = arena_copy_text(arena, entry);
        bool resolves = entry[0] == '/' && realpath(entry, resolved);
        struct code_list_entry added = {text, resolves ? arena_copy_text(arena, resolved) : NULL,
                                        setting, false};
        if (text)
            ARENA_APPEND(arena, lists->entries, lists->count, added);
    }
}

struct code_lists code_lists_read(const struct profile *profile, struct arena *arena)
{
    struct code_lists lists = {0};
    FOR_EACH_ROW (job_row, job, profile, ROWS_JOB) {
        add_entries(&lists, job->own_code, SETTING_OWN_CODE, arena);
        add_entries(&lists, job->library_code, SETTING_LIBRARY_CODE, arena);
    }
    return lists;
}

/* Whether the path starts with the entry, up to a slash. */
static bool leads(const char *entry, const char *path)
{
    size_t length = strlen(entry);
    if (strncasecmp(entry, path, length) == 0 && (!path[length] || path[length] == '/'))
        return true;
    return strpbrk(entry, "*?") &&
           fnmatch(entry, path, FNM_CASEFOLD | FNM_PATHNAME | FNM_LEADING_DIR) == 0;
}

/* "petsc", "libpetsc" and "libpetsc_real.so" all name libpetsc_real.so.3.18. */
static bool names_library(const char *entry, const char *name)
{
    size_t length = strlen(entry);
    if (!is_shared_library(name))
        return false;
    if (strncasecmp(entry, name, length) == 0 && strchr("._-0123456789", name[length]))
        return true;
    return text_starts_with(name, "lib") && names_library(entry, name + strlen("lib"));
}

static bool names(const struct code_list_entry *entry, const char *path)
{
    if (entry->text[0] == '/')
        return leads(entry->text, path) || (entry->resolved && leads(entry->resolved, path));
    for (const char *rest = path; rest; rest = strchr(rest, '/')) {
        rest += *rest == '/';
        if (leads(entry->text, rest))
            return true;
    }
    return names_library(entry->text, text_base_name(path));
}

/* How far into the path the entry reaches, so that a folder within another comes before it. */
static size_t reach_of(const struct code_list_entry *entry, const char *path)
{
    const char *last = NULL;
    for (const char *at = path; (at = strcasestr(at, entry->text)); at++)
        last = at;
    return last ? (size_t)(last - path) + strlen(entry->text) : strlen(entry->text);
}

const struct code_list_entry *code_lists_match(const struct code_lists *lists, const char *path)
{
    const struct code_list_entry *best = NULL;
    for (size_t index = 0; path && index < lists->count; index++) {
        struct code_list_entry *entry = &lists->entries[index];
        if (!names(entry, path))
            continue;
        entry->has_matched = true;
        if (!best || reach_of(entry, path) > reach_of(best, path))
            best = entry;
    }
    return best;
}

static void add_time(const struct profile *profile, const char *module, wide_int time_ns,
                     wide_int *sums_ns)
{
    const struct module_row *first = profile->sets[ROWS_MODULES].rows;
    const struct module_row *row =
        module ? profile_find(profile, ROWS_MODULES, &(struct module_row){.module = module}) : NULL;
    if (row && !is_system_library(row->path))
        figure_add(&sums_ns[row - first], figure_max(time_ns, 1));
}

/* Those that the run's stacks and sites are in most, and not the many that only start MPI. */
static void list_modules(const struct profile *profile, char *text, size_t size)
{
    enum { MOST_LISTED = 6, NAME_COLUMNS = 30 };
    const struct module_row *modules = profile->sets[ROWS_MODULES].rows;
    size_t count = profile->sets[ROWS_MODULES].count;
    wide_int *sums_ns = calloc(count + 1, sizeof *sums_ns);
    if (!sums_ns)
        return;
    FOR_EACH_ROW (mpi_call_row, call, profile, ROWS_MPI_CALLS)
        add_time(profile, call->module, call->time_ns, sums_ns);
    FOR_EACH_ROW (sample_row, sample, profile, ROWS_SAMPLES)
        for (const struct stack_row *row = stack_find(profile, sample->stack); row;
             row = stack_find(profile, row->caller))
            add_time(profile, row->module, sample->time_ns, sums_ns);
    for (int listed = 0; listed < MOST_LISTED; listed++) {
        size_t most = count;
        for (size_t index = 0; index < count; index++)
            most = sums_ns[index] > sums_ns[most] ? index : most;
        if (most == count)
            break;
        sums_ns[most] = 0;
        text_append(text, size, "%s%s", listed ? ", " : ", such as ",
                    phrase_keep_start(text_base_name(modules[most].path), NAME_COLUMNS).text);
    }
    free(sums_ns);
}

bool code_lists_describe_unmatched(const struct code_lists *lists, const struct profile *profile,
                                   char text[UNMATCHED_BYTES])
{
    enum { MOST_NAMED = 3, ENTRY_COLUMNS = 60 };
    size_t count = 0, size = UNMATCHED_BYTES;
    bool has_space = false;
    text[0] = '\0';
    for (size_t index = 0; index < lists->count; index++) {
        const struct code_list_entry *entry = &lists->entries[index];
        has_space |= !entry->has_matched && strchr(entry->text, ' ');
        if (!entry->has_matched && count++ < MOST_NAMED)
            text_append(text, size, "%s\"%s\" (--%s)", count > 1 ? ", " : "",
                        phrase_keep_ends(entry->text, ENTRY_COLUMNS).text,
                        setting_table[entry->setting].option);
    }
    if (count == 0)
        return false;
    text_append(text, size,
                "%s %s no code in this profile. Give a source folder or a "
                "module",
                count > MOST_NAMED ? " and more" : "", count > 1 ? "match" : "matches");
    list_modules(profile, text, size);
    text_append(text, size, ".%s", has_space ? " Commas divide entries, and spaces do not." : "");
    return true;
}
