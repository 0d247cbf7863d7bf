/* Each of the program's counts has a part that was profiled and a part that was not. A copy keeps
 * the part that is not growing: the first during a stop, and otherwise the second. So a stop and a
 * start both subtract the copy from the program's count. */
#include "common/sources/coverage/profiled_counts.h"

#include "common/base/table.h"
#include "common/core/control/control.h"

#include <stdlib.h>
#include <string.h>

static struct {
    bool is_in_use;
    bool has_gone_back; /* a count of the program's, since the last reset */
    const char *problem;
    struct table copies; /* by the address of the program's unit */
    struct table roots;  /* by the address of a module's headers; NULL if it has no libgcov */
    uint64_t unloadings; /* that the loader had counted when those were found */
} state;

/* How many kinds of counter the unit's GCC has; 0 if that is not known. */
static size_t counter_kinds(const struct gcov_unit *unit)
{
    static const unsigned char by_version[] = {[10] = 8, 8, 8, 8, 9, 10};
    size_t version = (size_t)gcov_major_version(unit->version);
    return version < COUNT_OF(by_version) ? by_version[version] : 0;
}

static uint32_t function_count(const struct gcov_unit *unit)
{
    return (uint32_t)(uintptr_t)unit->rest[counter_kinds(unit)];
}

static struct gcov_function **functions_of(const struct gcov_unit *unit)
{
    return unit->rest[counter_kinds(unit) + 1];
}

/* The linker may have kept another unit's copy of an inline function. */
static bool has_arcs_of(const struct gcov_unit *unit, const struct gcov_function *function)
{
    return unit->rest[0] && function && function->unit == unit;
}

/* Its arcs' counts follow it, and then the program's counts as last seen; all are zeros. NULL when
 * out of memory. */
static struct gcov_function *copy_function(const struct gcov_function *function)
{
    size_t bytes = sizeof *function;
    for (size_t kind = 0; kind < counter_kinds(function->unit); kind++)
        bytes += function->unit->rest[kind] ? sizeof *function->counters : 0;
    struct gcov_function *copy = calloc(1, bytes + 2 * sizeof(int64_t) * function->counters->count);
    if (copy) {
        memcpy(copy, function, bytes);
        copy->counters[0].values = (int64_t *)((char *)copy + bytes);
    }
    return copy;
}

static void free_copy(struct gcov_unit *copy)
{
    for (uint32_t index = 0; copy && index < function_count(copy); index++)
        free(functions_of(copy)[index]);
    free(copy);
}

/* With its list of functions after it. NULL when out of memory. */
static struct gcov_unit *copy_unit(const struct gcov_unit *unit)
{
    size_t kinds = counter_kinds(unit);
    struct gcov_unit *copy = calloc(1, sizeof *copy + function_count(unit) * sizeof(void *));
    if (!copy)
        return NULL;
    memcpy(copy, unit, offsetof(struct gcov_unit, rest) + (kinds + 1) * sizeof *unit->rest);
    copy->rest[kinds + 1] = copy + 1;
    for (uint32_t index = 0; index < function_count(unit); index++) {
        const struct gcov_function *function = functions_of(unit)[index];
        bool has_arcs = has_arcs_of(unit, function);
        struct gcov_function *own = functions_of(copy)[index] =
            has_arcs ? copy_function(function) : calloc(1, sizeof *own + sizeof *own->counters);
        if (!own) {
            free_copy(copy);
            return NULL;
        }
        own->unit = has_arcs ? copy : NULL;
    }
    return copy;
}

static struct gcov_unit *find_copy(struct gcov_unit *unit)
{
    if (!counter_kinds(unit)) {
        state.problem = "the counters of this GCC's version cannot be stopped or reset";
        return NULL;
    }
    struct table_entry *entry = table_claim(&state.copies, (uintptr_t)unit);
    /* An old copy at this address is of a library that has been unloaded. */
    if (entry && !unit->is_copied) {
        free_copy(entry->value);
        entry->value = copy_unit(unit);
        unit->is_copied = true;
    }
    if (!entry || !entry->value)
        state.problem = "memory ran out";
    return entry ? entry->value : NULL;
}

static void toggle_unit(const struct gcov_unit *unit, struct gcov_unit *copy)
{
    for (uint32_t index = 0; index < function_count(unit); index++) {
        const struct gcov_counters *kept = functions_of(copy)[index]->counters;
        for (uint32_t arc = 0; arc < kept->count; arc++) {
            int64_t count = functions_of(unit)[index]->counters->values[arc];
            int64_t *last_seen = &kept->values[kept->count + arc];
            state.has_gone_back |= count < *last_seen;
            *last_seen = count;
            kept->values[arc] = count - kept->values[arc];
        }
    }
}

/* Returns the list of the copies. */
static struct gcov_unit *copy_units(const struct gcov_root *root, bool toggles)
{
    struct gcov_unit *first = NULL, *copy;
    for (struct gcov_unit *unit = root->units; unit && (copy = find_copy(unit));
         unit = unit->next) {
        if (toggles)
            toggle_unit(unit, copy);
        copy->next = first;
        first = copy;
    }
    return first;
}

/* Finding a module's libgcov means reading its file, so the answer is kept. */
static int toggle_module(struct dl_phdr_info *loaded, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (state.unloadings != loaded->dlpi_subs)
        table_release(&state.roots);
    state.unloadings = loaded->dlpi_subs;
    uint32_t known = state.roots.count;
    struct table_entry *entry = table_claim(&state.roots, (uintptr_t)loaded->dlpi_phdr);
    struct libgcov libgcov;
    if (!entry)
        state.problem = "memory ran out";
    else if (state.roots.count > known && libgcov_find(&(struct reading){0}, loaded, &libgcov))
        entry->value = (void *)libgcov.root;
    if (entry && entry->value)
        copy_units(entry->value, true);
    return 0;
}

void profiled_counts_toggle(void)
{
    if (!state.is_in_use) {
        table_init(&state.copies);
        table_init(&state.roots);
    }
    state.is_in_use = true;
    dl_iterate_phdr(toggle_module, NULL);
}

void profiled_counts_reset(void)
{
    state.has_gone_back = false;
    for (size_t slot = 0; state.is_in_use && slot <= state.copies.mask; slot++) {
        const struct gcov_unit *copy = state.copies.entries[slot].value;
        for (uint32_t index = 0; copy && index < function_count(copy); index++) {
            const struct gcov_counters *kept = functions_of(copy)[index]->counters;
            if (kept->count)
                memset(kept->values, 0, 2 * sizeof *kept->values * kept->count);
        }
    }
}

struct gcov_unit *profiled_counts_finish(struct reading *reading, const struct libgcov *libgcov)
{
    if (!state.is_in_use)
        return libgcov->root->units;
    struct gcov_unit *copies = copy_units(libgcov->root, !profiling_is_stopped);
    if (state.has_gone_back)
        state.problem = "the profile was stopped or reset, and then counters went back, as they do "
                        "when the program calls __gcov_reset; use mpiprof_reset instead";
    if (state.problem)
        reading_fail(reading, "%s", state.problem);
    return state.problem ? NULL : copies;
}
