#include "report/findings/library_calls.h"

/* What a finding on messages is called within another. NULL for any other kind. */
static const char *subject_of(const struct finding *finding)
{
    if (strcmp(finding->kind, "tiny_messages") == 0)
        return "Tiny messages under that call cost";
    if (strcmp(finding->kind, "busy_polling") == 0)
        return "Polling under that call costs";
    return text_has_word("late_sender late_receiver collective_imbalance", finding->kind,
                         strlen(finding->kind))
               ? "Waiting under that call costs"
               : NULL;
}

static bool share_a_call(const struct finding *a, const struct finding *b)
{
    return a->entry && name_order(a->entry, b->entry) == 0 &&
           place_order(&a->place, &b->place) == 0 && subject_of(a) && subject_of(b);
}

size_t findings_join_library_calls(const struct diagnosis *diagnosis, struct finding *items,
                                   size_t count)
{
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        size_t at = 0;
        while (at < kept && !share_a_call(&items[at], &items[index]))
            at++;
        if (at == kept) {
            items[kept++] = items[index];
            continue;
        }
        SAY_COST(&items[at], "%s another %s.", subject_of(&items[index]),
                 phrase_time(items[index].cost_ns).text);
        figure_add(&items[at].cost_ns, items[index].cost_ns);
        items[at].severity = severity_of(diagnosis, (double)items[at].cost_ns);
    }
    return kept;
}
