/* What a trace holds and lacks, and the last events of a job that had not finished. */
#include "common/sources/regions/rows.h"
#include "common/sources/trace/rows.h"
#include "report/tables/cells.h"
#include "report/tables/subjects.h"

enum { SHOWN_PER_THREAD = 4 };

ROW_FUNCTION(describe_file, const struct trace_row *file)
{
    PUT(row, "rank", "Rank", RANK(file->rank), .role = CELL_KEY);
    PUT(row, "events", "Events kept", COUNT(file->events));
    PUT(row, "bytes", "Size", BYTES(file->bytes));
    PUT(row, "dropped_events", "Events dropped", COUNT(file->dropped_events));
    PUT(row, "dropped_samples", "Samples dropped", COUNT(file->dropped_samples));
    PUT(row, "dropped_from_s", "From", TIME(file->dropped_from_ns));
    PUT(row, "dropped_to_s", "To", TIME(file->dropped_to_ns));
    PUT(row, "problem", NULL, TEXT(file->problem));
}

ROW_FUNCTION(describe_trace, const struct trace_row *sum)
{
    PUT(row, "limit_bytes", NULL, BYTES(sum->limit_bytes));
    PUT(row, "bytes", NULL, BYTES(sum->bytes));
    PUT(row, "events", NULL, COUNT(sum->events));
    PUT(row, "dropped_events", NULL, COUNT(sum->dropped_events));
}

static const struct trace_site_row *site_of(const struct profile *profile, int64_t site)
{
    return profile_find(profile, ROWS_TRACE_SITES, &(struct trace_site_row){.site = site});
}

/* NULL for a named region that was found to be none. */
static const char *name_of(const struct profile *profile, const struct trace_site_row *site)
{
    if (!site || site->region == UNKNOWN)
        return site ? site->name : NULL;
    const struct named_region_row *region = profile_find(
        profile, ROWS_NAMED_REGIONS, &(struct named_region_row){.region = site->region});
    return region ? region->name : NULL;
}

static struct phrase phrase_details(const struct last_event_row *event)
{
    struct phrase parts[] = {
        event->calls > 1 ? phrase_count_of(event->calls, "poll") : (struct phrase){""},
        event->to != UNKNOWN ? phrase_format("to %s", phrase_number(event->to).text)
                             : (struct phrase){""},
        event->from != UNKNOWN ? phrase_format("from %s", phrase_number(event->from).text)
                               : phrase_format("%s", event->any_source ? "from any" : ""),
        event->tag != UNKNOWN ? phrase_format("tag %s", phrase_number(event->tag).text)
                              : (struct phrase){""},
        event->bytes != UNKNOWN ? phrase_bytes(event->bytes) : (struct phrase){""},
        phrase_format("%s", event->is_open ? "not ended" : ""),
    };
    struct phrase details = {""};
    for (size_t index = 0; index < COUNT_OF(parts); index++)
        if (parts[index].text[0])
            details = phrase_format("%s%s%s", details.text, details.text[0] ? ", " : "",
                                    parts[index].text);
    return details;
}

ROW_FUNCTION(describe_event, const struct last_event_row *event)
{
    const struct profile *profile = row->analysis->profile;
    const struct trace_site_row *site = site_of(profile, event->site);
    struct source_place place = place_of(profile, site->module, site->offset);
    put_rank_and_thread(row, event->rank, event->thread);
    PUT(row, "start_s", "Began", TIME(event->start_ns));
    PUT(row, "time_s", "Took", TIME(event->time_ns));
    PUT(row, "kind", NULL, TEXT(site->kind));
    PUT(row, "name", "Event", NAME(name_of(profile, site)));
    put_place(row, "Where", &place);
    PUT(row, NULL, "Details", NAME(""), .label = LABEL(row, phrase_details(event)));
    PUT(row, "ended", NULL, FLAG(!event->is_open));
    PUT(row, "calls", NULL, COUNT(event->calls));
    PUT(row, "to", NULL, RANK(event->to));
    PUT(row, "from", NULL, RANK(event->from));
    PUT(row, "any_source", NULL, FLAG(event->any_source));
    PUT(row, "tag", NULL, NUMBER(event->tag));
    PUT(row, "bytes", NULL, BYTES(event->bytes));
}

static void add_last_events(struct report_tables *tables, const struct profile *profile)
{
    const struct last_event_row **all = NULL, **shown = NULL;
    size_t count = 0, shown_count = 0;
    FOR_EACH_ROW (last_event_row, event, profile, ROWS_LAST_EVENTS) {
        if (!name_of(profile, site_of(profile, event->site)))
            continue;
        ARENA_APPEND(&tables->arena, all, count, event);
        const struct last_event_row *later =
            event_end - event > SHOWN_PER_THREAD ? event + SHOWN_PER_THREAD : NULL;
        if (!later || later->rank != event->rank || later->thread != event->thread)
            ARENA_APPEND(&tables->arena, shown, shown_count, event);
    }
    if (count)
        ADD_TABLE(tables, "last_events", "last_event", "Last events in the trace",
                  POINTERS(all, count, describe_event),
                  .shown = POINTERS(shown, shown_count, describe_event),
                  .row_limit = LONG_TABLE_ROWS, .key_columns = 2);
}

void trace_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    const struct trace_row *files = profile->sets[ROWS_TRACES].rows;
    size_t count = profile->sets[ROWS_TRACES].count;
    add_last_events(tables, profile);
    struct trace_row *sum = count ? arena_array(&tables->arena, 1, sizeof *sum) : NULL;
    if (!sum)
        return;
    bool has_losses = false;
    FOR_EACH_ROW (trace_row, file, profile, ROWS_TRACES) {
        sum->limit_bytes = file->limit_bytes;
        sum->bytes = numbers_sum(sum->bytes, file->bytes);
        sum->events = numbers_sum(sum->events, file->events);
        sum->dropped_events = numbers_sum(sum->dropped_events, file->dropped_events);
        has_losses |= file->dropped_to_ns != UNKNOWN;
    }
    ADD_TABLE(tables, "trace", "trace", NULL, ITEMS(sum, 1, describe_trace), .form = TABLE_RECORD);
    ADD_TABLE(tables, "trace.ranks", "trace_rank", "Trace by rank",
              ITEMS(files, count, describe_file), .is_redundant = !has_losses,
              .row_limit = TABLE_ROWS);
}
