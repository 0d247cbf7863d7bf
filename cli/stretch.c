#include "cli/stretch.h"

#include "common/base/message.h"
#include "common/base/text.h"
#include "common/profile/registry.h"
#include "report/analysis/time/stretch.h"
#include "report/findings/findings.h"

#include <stdlib.h>
#include <strings.h>

#define DIGITS "0123456789"

/* Moves *text past a decimal number with no sign. Negative if there is none. */
static double read_number(const char **text)
{
    char digits[64], *end;
    text_copy(digits, min_u64(strspn(*text, DIGITS ".eE+-") + 1, sizeof digits), *text);
    double number = strtod(digits, &end);
    if (end == digits || digits[0] == '+' || digits[0] == '-')
        return -1;
    *text += end - digits;
    return number;
}

/* Moves *text past it. 0 if it is none. */
static double read_unit_ns(const char **text)
{
    static const struct {
        const char *names;
        double ns;
    } units[] = {{"us", 1e3},
                 {"ms", 1e6},
                 {"s sec secs second seconds", 1e9},
                 {"m min mins minute minutes", 60e9},
                 {"h hr hour hours", 3600e9},
                 {"d day days", 86400e9}};
    const char *name = *text + strspn(*text, " ");
    size_t length = strcspn(name, DIGITS " .");
    for (size_t index = 0; length && index < COUNT_OF(units); index++)
        if (text_find_word(units[index].names, " ", name, length, strncasecmp)) {
            *text = name + length + strspn(name + length, " ");
            return units[index].ns;
        }
    return 0;
}

/* "90", "1:30" or "0:01:30". Negative for anything else. */
static double read_clock_ns(const char *text)
{
    enum { MOST_PARTS = 3, PER_NEXT_UNIT = 60 };
    double seconds = 0;
    for (int part = 0; part < MOST_PARTS; part++, text++) {
        double number = read_number(&text);
        if (number < 0 || (*text && *text != ':'))
            break;
        seconds = PER_NEXT_UNIT * seconds + number;
        if (!*text)
            return seconds * NS_PER_S;
    }
    return -1;
}

/* "90s" or "1h30m". Negative for anything else. */
static double read_units_ns(const char *text)
{
    double ns = 0;
    do {
        double number = read_number(&text), unit_ns = read_unit_ns(&text);
        if (number < 0 || unit_ns <= 0)
            return -1;
        ns += number * unit_ns;
    } while (*text);
    return ns;
}

static int64_t read_time_ns(const char *option, const char *typed)
{
    char text[64];
    text_copy_trimmed(text, sizeof text, typed, strlen(typed));
    double ns = read_clock_ns(text) >= 0 ? read_clock_ns(text) : read_units_ns(text);
    if (ns < 0 || strlen(text) + 1 == sizeof text)
        exit(
            usage_error("--%s takes a time since the job's start, such as 1.5, 90s, 2m or 1:30:00, "
                        "not \"%s\"",
                        option, typed));
    return ns < 0x1p62 ? (int64_t)(ns + 0.5) : INT64_MAX - 1;
}

struct span stretch_options_read(struct stretch_options options)
{
    if (!options.from && !options.to)
        return (struct span){0};
    struct span span = {options.from ? read_time_ns("from", options.from) : 0,
                        options.to ? read_time_ns("to", options.to) : INT64_MAX};
    if (span_is_empty(span))
        exit(usage_error("the stretch from %s to %s is empty: --to must be later than --from",
                         options.from ? options.from : "0", options.to));
    return span;
}

/* The job in a stretch, and the selection beside it. */
static bool analyse(struct stretch_input *own, const struct chosen_stretch *stretch,
                    struct selection selection, bool selects)
{
    if (!stretch_analyse(&own->of_whole, &own->profile, stretch) || !findings_add(&own->of_whole))
        return false;
    if (!selects)
        return true;
    selection_copy(&own->part, &own->profile, selection);
    return !own->part.out_of_memory && stretch_analyse(&own->of_part, &own->part, stretch) &&
           findings_add(&own->of_part) && comparison_make(&own->of_part, &own->of_whole, selection);
}

/* The states have finer bins than the rest, so their span may need an analysis of its own. */
static bool analyse_both(struct input *input, struct chosen_stretch stretch,
                         struct selection selection, bool selects)
{
    struct stretch_input *states = &input->stretch, *places = &input->stretch_places;
    if (memcmp(&stretch.span, &stretch.places_span, sizeof stretch.span) != 0) {
        struct chosen_stretch coarse = {stretch.places_span, stretch.places_span,
                                        .run = stretch.run};
        stretch_copy(&places->profile, &coarse);
        if (places->profile.out_of_memory || !analyse(places, &coarse, selection, selects))
            return false;
        stretch.by_place = &places->of_whole;
    }
    if (states->profile.out_of_memory || !analyse(states, &stretch, selection, selects))
        return false;
    if (stretch.by_place) {
        states->of_whole.findings = places->of_whole.findings;
        states->of_part.stretch.by_place = &places->of_part;
    }
    input->analysis = selects ? &states->of_part : &states->of_whole;
    return true;
}

bool input_narrow(struct input *input, struct selection selection, struct span wanted)
{
    char problem[256];
    struct chosen_stretch stretch;
    bool selects = input->analysis == &input->of_part;
    if (!stretch_choose(&stretch, &input->of_whole, wanted, problem, sizeof problem)) {
        message_print("cannot show that stretch of %s: %s.", input->path, problem);
        return false;
    }
    if (!stretch.run) {
        input->of_whole.stretch = input->of_part.stretch = stretch;
        return true;
    }
    stretch_copy(&input->stretch.profile, &stretch);
    if (selects && !input->stretch.profile.out_of_memory &&
        !selection_check(&input->stretch.profile, selection, problem, sizeof problem)) {
        message_print("cannot show%s in a stretch of %s: a rank's threads other than 0 are kept by "
                      "time only as a sum. Try --thread 0, or no --thread.",
                      input->selected, input->path);
        return false;
    }
    if (!analyse_both(input, stretch, selection, selects)) {
        message_print("cannot use %s: it does not fit in memory.", input->path);
        return false;
    }
    const struct timeline *timeline = &input->of_whole.timeline;
    text_append(input->selected, sizeof input->selected, " --from %s --to %s",
                phrase_moment(timeline, stretch.span.from_ns).text,
                phrase_moment(timeline, stretch.span.to_ns).text);
    return true;
}
