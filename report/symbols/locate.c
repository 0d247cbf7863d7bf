#include "report/symbols/locate.h"

#include "common/base/system_library.h"
#include "common/base/text.h"
#include "common/profile/registry.h"
#include "report/symbols/checksums.h"
#include "report/symbols/debug_info.h"
#include "report/symbols/elf_files.h"
#include "report/symbols/entries.h"
#include "report/symbols/packages.h"
#include "report/symbols/symbol_table.h"
#include "report/symbols/unnamed_code.h"

#include <limits.h>
#include <stdlib.h>

static void want_places(const struct profile *profile, enum row_kind kind,
                        const struct column *module, const struct column *offset,
                        struct profile *wanted)
{
    struct location_row last = {0};
    for (size_t index = 0; index < profile->sets[kind].count; index++) {
        const void *row = profile_row(profile, kind, index);
        struct location_row place = {.module = *column_text(module, row),
                                     .offset = *column_number(offset, row),
                                     .line = UNKNOWN};
        /* The rows of a place's ranks and threads are neighbours. */
        bool repeated = place.module == last.module && place.offset == last.offset;
        if (place.module && place.offset != UNKNOWN && !repeated &&
            !profile_find(profile, ROWS_LOCATIONS, &place))
            profile_add(wanted, ROWS_LOCATIONS, &place);
        last = place;
    }
}

static void want_bodies(const struct profile *profile, enum row_kind kind, struct profile *wanted)
{
    const struct column *flag = column_with_role(schema_of(kind), ROLE_BEFORE_BODY);
    const struct column *module = column_with_role(schema_of(kind), ROLE_PLACE);
    for (size_t index = 0; flag && index < profile->sets[kind].count; index++) {
        const void *row = profile_row(profile, kind, index);
        struct location_row place = {*column_text(module, row),
                                     .offset = *column_number(module + 1, row)};
        struct location_row *location = column_value(flag, row) == 1
                                            ? (void *)profile_find(wanted, ROWS_LOCATIONS, &place)
                                            : NULL;
        if (location)
            location->line = LINE_THAT_FOLLOWS;
    }
}

static void want_all_places(const struct profile *profile, struct profile *wanted)
{
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        FOR_EACH_COLUMN (column, schema_of(kind))
            if (column->role == ROLE_PLACE)
                want_places(profile, kind, column, column + 1, wanted);
    profile_normalize(wanted);
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        want_bodies(profile, kind, wanted);
}

static void note_unusable(struct profile *found, const char *path, const char *problem)
{
    char reason[PATH_MAX + 128] = "";
    text_append(reason, sizeof reason, "%s %s, so places in it have no names", path, problem);
    profile_add(found, ROWS_SOURCES, &(struct source_row){"symbols", "unavailable", reason, 1});
}

static void locate_in_module(const struct module_row *module, const struct queries *queries)
{
    struct elf_files files;
    const char *problem = elf_files_open(&files, module);
    if (problem)
        note_unusable(queries->found, module->path, problem);
    struct timespec built = elf_files_built(&files);
    symbol_table_answer(files.code.elf, queries);
    symbol_table_answer(files.debug.elf, queries);
    /* The debug information knows best, so it answers last. A system library's is slow to unpack,
     * and its lines are none that the user can change. */
    if (!is_system_library(module->path))
        debug_info_answer(files.debug.elf ? files.debug.elf : files.code.elf, &built, queries);
    elf_files_close(&files);
}

static void note_lost_lines(struct profile *found, const struct query *facts, size_t count)
{
    static const char reason[] =
        "gfortran recorded no line for some MPI calls, and the source is missing, is newer than "
        "the program or fits several lines, so they are given as module+offset";
    bool lost = false;
    for (size_t index = 0; facts && index < count; index++)
        lost |= facts[index].site.line_lost;
    if (lost)
        profile_add(found, ROWS_SOURCES, &(struct source_row){"symbols", "truncated", reason, 1});
}

void symbols_locate(struct profile *profile)
{
    entries_restore(profile);
    struct profile found;
    profile_init(&found);
    want_all_places(profile, &found);

    struct location_row *locations = found.sets[ROWS_LOCATIONS].rows;
    struct query *facts = queries_describe(profile, &found);
    size_t count = found.sets[ROWS_LOCATIONS].count;
    for (size_t first = 0, end = 0; facts && first < count; first = end) {
        while (end < count && locations[end].module == locations[first].module)
            end++;
        const struct module_row *module = profile_find(
            profile, ROWS_MODULES, &(struct module_row){.module = locations[first].module});
        struct queries queries = {locations + first, facts + first, end - first, &found};
        if (module)
            locate_in_module(module, &queries);
    }
    for (size_t index = 0; index < count; index++)
        if (locations[index].line == LINE_THAT_FOLLOWS)
            locations[index].line = UNKNOWN;
    note_lost_lines(&found, facts, count);
    free(facts);
    variables_find(profile, &found);
    profile_merge(profile, &found);
    profile_release(&found);
    unnamed_code_add_callers(profile);
    packages_find(profile);
    checksums_add(profile);
}
