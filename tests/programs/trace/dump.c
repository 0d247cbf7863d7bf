/* Prints a profile's trace as the reader gives it, one JSON object to a line, for the tests. */
#include "common/profile/registry.h"
#include "report/base/place.h"
#include "report/saved/saved.h"
#include "report/trace/reader.h"

#include <jansson.h>
#include <stdlib.h>

static void print(json_t *object)
{
    json_dumpf(object, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(object);
}

static void print_communicator(const struct trace_communicator *communicator)
{
    json_t *groups = json_array();
    for (int side = 0; side < 2; side++) {
        json_t *members = json_array();
        for (int32_t rank = 0; rank < communicator->sizes[side]; rank++)
            json_array_append_new(members, json_integer(communicator->members[side][rank]));
        json_array_append_new(groups, members);
    }
    print(json_pack("{ss sI ss so}", "kind", "communicator", "communicator",
                    (json_int_t)communicator->number, "name", communicator->name, "groups",
                    groups));
}

static void print_event(const struct profile *profile, int64_t rank,
                        const struct trace_event *event)
{
    static const char *const kinds[] = {
        "enter",    "leave",     "send",  "post",    "collective", "transfer", "probe", "receive",
        "complete", "cancelled", "freed", "sending", "receiving",  "sample",   "gap"};
    const struct trace_site *site = event->site;
    struct source_place place =
        site ? place_of(profile, site->module, site->offset) : UNKNOWN_PLACE;
    json_t *object =
        json_pack("{ss ss? ss? ss? ss ss? sb sb}", "kind", kinds[event->kind], "family",
                  site ? trace_kind_names[site->kind] : NULL, "name", site ? site->name : NULL,
                  "file", place.file, "state", state_names[event->state].name, "path", event->path,
                  "is_cut", event->is_cut, "found_nothing", event->found_nothing);
#define SET(field, value) json_object_set_new(object, #field, json_integer((json_int_t)(value)))
#define COPY(field) SET(field, event->field)
    SET(rank, rank), SET(line, place.line), COPY(thread), COPY(time_ns), COPY(end_ns), COPY(calls);
    COPY(communicator), COPY(peer), COPY(tag), COPY(bytes_sent), COPY(bytes_received);
    COPY(request), COPY(size), COPY(instance), COPY(stack), COPY(weight_ns);
    print(object);
}

int main(int argc, char **argv)
{
    struct profile profile;
    struct trace trace;
    char problem[SAVED_PROBLEM_BYTES];
    FILE *stream = argc == 2 ? fopen(argv[1], "r") : NULL;
    profile_init(&profile);
    if (!stream || !saved_read(stream, &profile, problem))
        return 2;
    fclose(stream);
    bool is_open = trace_open(&trace, &profile, argv[1]);
    for (size_t index = 0; is_open && index < trace.communicator_count; index++)
        print_communicator(&trace.communicators[index]);
    for (size_t index = 0; is_open && index < trace.rank_count; index++) {
        struct trace_cursor *cursor = trace_cursor_open(&trace, index, TRACE_ALL_THREADS);
        for (struct trace_event event; cursor && trace_cursor_next(cursor, &event);)
            print_event(&profile, trace.ranks[index].rank, &event);
        trace_cursor_close(cursor);
    }
    bool has_failed = trace.problem[0];
    if (has_failed)
        fprintf(stderr, "%s\n", trace.problem);
    trace_close(&trace);
    profile_release(&profile);
    return has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
