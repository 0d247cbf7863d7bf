/* The hottest code, in a few lines of the first screen. */
#include "report/base/figures.h"
#include "report/tables/code_phrases.h"
#include "report/text/sections.h"

enum { LEAST_HOT_PERCENT = 1, HOT_NAME_COLUMNS = 44, HOT_WHERE_COLUMNS = 24 };

/* The function's hottest line or, for a library's, the line that calls it most. */
static struct phrase hottest_place(const struct code_function *function,
                                   const struct hotspots *lines)
{
    size_t index = 0;
    while (index < lines->count && lines->items[index]->function != function)
        index++;
    const struct hotspot *hot = index < lines->count ? lines->items[index] : NULL;
    if (hot && hot->caller)
        return phrase_format(
            "  most from %s",
            phrase_keep_end(phrase_code_caller(hot->caller), HOT_WHERE_COLUMNS).text);
    if (!hot || (!hot->line->file && !function->name))
        return phrase_text("");
    return phrase_format("  %s %s", hot->line->file ? "most at" : "in",
                         phrase_keep_end(phrase_code_where(hot->line), HOT_WHERE_COLUMNS).text);
}

void text_hot_summary(struct page *page, const struct analysis *analysis, size_t most_functions)
{
    const struct hotspots *functions = &analysis->samples.functions;
    wide_int measured_ns = analysis->job.time.measured_ns;
    size_t shown = 0, width = 0;
    for (; shown < min_u64(most_functions, functions->count_sampled); shown++) {
        const struct hotspot *hot = functions->items[shown];
        if (hot->figures.self.time_ns < figure_max(1, measured_ns / 100 * LEAST_HOT_PERCENT))
            break;
        width = min_u64(max_u64(width, strlen(phrase_code(hot->function).text)), HOT_NAME_COLUMNS);
    }
    if (shown)
        fprintf(page->stream, "\nHottest functions, from %s of useful work:\n",
                phrase_count_of(analysis->samples.in_state[SAMPLE_USEFUL].samples, "sample").text);
    for (size_t index = 0; index < shown; index++) {
        const struct hotspot *hot = functions->items[index];
        wide_int self_ns = hot->figures.self.time_ns;
        fprintf(page->stream, "  %-*s  %6s  %8s%s\n", (int)width,
                phrase_keep_end(phrase_code(hot->function), width).text,
                phrase_share(self_ns, measured_ns).text, phrase_time(self_ns).text,
                hottest_place(hot->function, &analysis->samples.lines_by_caller).text);
    }
}
