#include "common/sources/counters/plan.h"

#include "common/base/message.h"
#include "common/base/plugin.h"
#include "common/base/text.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "config.h"

#include <ctype.h>
#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* Picks the known names that a mistyped one most resembles. */

enum { MOST_NEAR_NAMES = 3, NEAR_NAME_BYTES = 128 };

/* Starts zeroed, but for `typed`. */
struct near_names {
    const char *typed;
    size_t count;
    struct near_name {
        size_t distance;
        char text[NEAR_NAME_BYTES];
    } best[MOST_NEAR_NAMES + 1]; /* the nearest first; the spare takes the one that drops out */
};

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

/* `near` is a struct near_names. */
static void near_names_offer(const char *name, void *near)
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

#define SEPARATORS ", \t\r\n"

enum { PROBLEM_BYTES = sizeof((struct counter_record *)0)->problem };

struct counter_plan counter_plan;
static char papi_problem[PROBLEM_BYTES];

/* The presets that mean just what one of the kernel's events does. */
static const struct {
    const char *preset, *kernel;
} equivalents[] = {
    {"PAPI_TOT_CYC", "cycles"},  {"PAPI_TOT_INS", "instructions"}, {"PAPI_REF_CYC", "ref-cycles"},
    {"PAPI_BR_INS", "branches"}, {"PAPI_BR_MSP", "branch-misses"},
};

static void load_papi(void)
{
    if (counter_plan.papi || papi_problem[0])
        return;
    const char *problem = "mpiprof was built without it";
#ifdef HAVE_PAPI
    const struct papi_plugin *papi = plugin_load(PAPI_PLUGIN, PAPI_SYMBOL, &problem);
    if (papi)
        problem = papi->start();
    counter_plan.papi = problem ? NULL : papi;
#endif
    if (problem)
        text_append(papi_problem, sizeof papi_problem, "PAPI cannot be used (%.250s)", problem);
}

/* These two return NULL if the counter is now served, or else why not. */

static const char *try_kernel(size_t number, const struct kernel_event *event)
{
    int descriptor = kernel_event_open(event, (struct perf_event_attr){.disabled = 1}, 0);
    if (descriptor < 0)
        return kernel_event_problem(errno);
    close(descriptor);
    counter_plan.kernel_events[number] = event;
    return NULL;
}

static const char *try_papi(size_t number)
{
    const char *problems[MOST_COUNTERS] = {0};
    struct papi_sets trial = {0};
    uint32_t bit = UINT32_C(1) << number;
    counter_plan.papi->open(&trial, 0, counter_plan.papi_events, bit, problems);
    counter_plan.papi->close(&trial);
    if (!problems[number]) {
        counter_plan.by_papi |= bit;
        counter_plan.process_wide |= counter_plan.papi_events[number].is_per_thread ? 0 : bit;
    }
    return problems[number];
}

static const char *describe_unknown(const char *name, char problem[PROBLEM_BYTES])
{
    struct near_names near = {.typed = name};
    for (const struct kernel_event *event = kernel_events; event->name; event++)
        near_names_offer(event->name, &near);
    for (size_t index = 0; index < COUNT_OF(equivalents); index++)
        near_names_offer(equivalents[index].preset, &near);
    if (counter_plan.papi)
        counter_plan.papi->list_names(near_names_offer, &near);

    text_append(problem, PROBLEM_BYTES, "%s%s", papi_problem,
                counter_plan.papi ? "there is no counter of that name"
                                  : ", and the kernel has no counter of that name");
    if (near.count == 0 && counter_plan.papi && counter_plan.papi->processor_problem())
        text_append(problem, PROBLEM_BYTES, ", and %s", counter_plan.papi->processor_problem());
    for (size_t index = 0; index < near.count; index++)
        text_append(problem, PROBLEM_BYTES, "%s%s", index ? ", " : "; near matches are ",
                    near.best[index].text);
    if (near.count == 0)
        text_append(problem, PROBLEM_BYTES,
                    "; see `perf list hw sw`, papi_avail and papi_native_avail");
    return problem;
}

/* Chooses between the kernel and PAPI, and respells the name as that one does. */
static const char *choose_provider(struct counter_record *record, char problem[PROBLEM_BYTES])
{
    char *name = record->name;
    const struct kernel_event *event = kernel_event_named(name);
    if (event) {
        text_copy(name, sizeof record->name, event->name);
        return try_kernel(record->number, event);
    }
    if (strncasecmp(name, "PAPI_", strlen("PAPI_")) == 0)
        for (char *letter = name; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
    load_papi();
    bool is_papis = counter_plan.papi &&
                    counter_plan.papi->find(name, &counter_plan.papi_events[record->number]);
    const char *refusal = is_papis ? try_papi(record->number) : describe_unknown(name, problem);
    for (size_t index = 0; refusal && index < COUNT_OF(equivalents); index++)
        if (strcmp(name, equivalents[index].preset) == 0)
            refusal = try_kernel(record->number, kernel_event_named(equivalents[index].kernel));
    return refusal;
}

static void add_counter(const char *name, struct block **open_block)
{
    struct counter_record *record =
        state_file_add_record(open_block, RECORD_COUNTER, sizeof *record, 0);
    if (!record) {
        source_note_lack_of_memory();
        return;
    }
    record->number = (uint32_t)counter_plan.count;
    text_copy(record->name, sizeof record->name, name);
    counter_plan.records[counter_plan.count++] = record;
    char buffer[PROBLEM_BYTES] = "";
    const char *problem = choose_provider(record, buffer);
    if (problem) {
        plan_make_void(record->number, problem);
        message_for_job("the counter %s is unavailable: %s.", record->name, problem);
    }
}

void plan_make(const char *list)
{
    memset(&counter_plan, 0, sizeof counter_plan);
    papi_problem[0] = '\0';
    struct block *open_block = NULL;
    while (*(list += strspn(list, SEPARATORS))) {
        char name[sizeof counter_plan.records[0]->name];
        size_t length = strcspn(list, SEPARATORS);
        text_copy_trimmed(name, sizeof name, list, length);
        if (length >= sizeof name) {
            message_for_job("the counter %.40s... is left out: a name has at most %zu bytes.", name,
                            sizeof name - 1);
        } else if (plan_find(name) == MOST_COUNTERS && counter_plan.count == MOST_COUNTERS) {
            message_for_job("at most %d counters can be counted; these are left out: %.200s",
                            MOST_COUNTERS, list);
            return;
        } else if (plan_find(name) == MOST_COUNTERS) {
            add_counter(name, &open_block);
        }
        list += length;
    }
}

size_t plan_find(const char *name)
{
    const struct kernel_event *event = kernel_event_named(name);
    name = event ? event->name : name;
    for (size_t number = 0; number < counter_plan.count; number++)
        if (strcasecmp(counter_plan.records[number]->name, name) == 0)
            return number;
    return MOST_COUNTERS;
}

void plan_note_problem(size_t counter, const char *problem)
{
    if (!mask_has(atomic_fetch_or(&counter_plan.have_problem, UINT32_C(1) << counter), counter))
        text_copy(counter_plan.records[counter]->problem, PROBLEM_BYTES, problem);
}

void plan_make_void(size_t counter, const char *problem)
{
    plan_note_problem(counter, problem);
    counter_plan.records[counter]->is_void = true;
}
