#include "report/base/phrases.h"

#include "common/base/text.h"
#include "common/profile/rows/job_rows.h"
#include "report/base/digits.h"
#include "report/base/figures.h"
#include "report/base/legible.h"
#include "report/base/template_arguments.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ELLIPSIS "..."
enum { LONG_NAME_COLUMNS = 40 };

struct phrase phrase_format(const char *format, ...)
{
    struct phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

struct phrase phrase_number(wide_int number)
{
    return number == UNKNOWN ? phrase_text(NULL) : phrase_format("%s", digits_of(number).text);
}

struct phrase phrase_rank(int64_t rank)
{
    return rank == OTHER_RANKS ? phrase_text("other") : phrase_number(rank);
}

struct phrase phrase_count(wide_int count)
{
    if (count < 1000)
        return phrase_number(count);
    return phrase_format("%s,%03d", phrase_count(count / 1000).text, (int)(count % 1000));
}

struct phrase phrase_count_of(wide_int count, const char *noun)
{
    return phrase_format("%s %s%s", phrase_count(count).text, noun, count == 1 ? "" : "s");
}

static struct phrase scaled(wide_int amount, double step, const char *const *units, size_t count)
{
    if (amount == UNKNOWN || amount == 0)
        return phrase_number(amount);
    double value = (double)amount;
    size_t unit = 0;
    for (; unit + 1 < count && value >= step - 0.5; unit++)
        value /= step;
    int decimals = unit == 0 || value >= 99.95 ? 0 : (value >= 9.995 ? 1 : 2);
    return phrase_format("%.*f %s", decimals, value, units[unit]);
}

struct phrase phrase_time(wide_int ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return scaled(ns, 1000, units, COUNT_OF(units));
}

struct phrase phrase_bytes(wide_int bytes)
{
    static const char *const units[] = {"B",   "KiB", "MiB", "GiB", "TiB",
                                        "PiB", "EiB", "ZiB", "YiB"};
    return scaled(bytes, 1024, units, COUNT_OF(units));
}

struct phrase phrase_share(wide_int part, wide_int whole)
{
    if (part == UNKNOWN || whole <= 0)
        return phrase_text(NULL);
    double percent = 100 * (double)part / (double)whole;
    if (part > 0 && percent < 0.1)
        return phrase_text("<0.1%");
    if (part < whole && percent > 99.9)
        return phrase_text(">99.9%");
    return phrase_format("%.1f%%", percent);
}

struct phrase phrase_efficiency(double factor)
{
    enum { WHOLE = 1000 * 1000 };
    return factor < 0 ? phrase_text(NULL) : phrase_share(figure_of(factor * WHOLE), WHOLE);
}

struct phrase phrase_estimate(struct phrase figure, bool estimated)
{
    if (!estimated || strcmp(figure.text, PHRASE_UNKNOWN) == 0)
        return figure;
    return phrase_format(ESTIMATE_MARK "%s", figure.text);
}

static struct phrase end_of(const char *text, size_t width)
{
    size_t length = strlen(text);
    if (length <= width)
        return phrase_format("%s", text);
    return phrase_format(ELLIPSIS "%s", text + length - excess_u64(width, strlen(ELLIPSIS)));
}

struct phrase phrase_text(const char *text)
{
    if (!text)
        return phrase_format(PHRASE_UNKNOWN);
    char spelled[PRINTABLE_GROWTH * sizeof(struct phrase) + 1];
    printable_copy(spelled, sizeof spelled, text + excess_u64(strlen(text), sizeof(struct phrase)));
    return end_of(spelled, sizeof(struct phrase) - 1);
}

struct phrase phrase_keep_end(struct phrase phrase, size_t width)
{
    return end_of(phrase.text, width);
}

struct phrase phrase_keep_start(const char *text, size_t width)
{
    struct phrase phrase;
    printable_copy(phrase.text, sizeof phrase.text, text);
    if (strlen(phrase.text) <= width)
        return phrase;
    return phrase_format("%.*s" ELLIPSIS, (int)excess_u64(width, strlen(ELLIPSIS)), phrase.text);
}

struct phrase phrase_keep_ends(const char *text, size_t width)
{
    struct phrase whole = phrase_text(text);
    size_t length = strlen(whole.text), end = width / 2;
    if (length <= width)
        return whole;
    return phrase_format("%s%s", phrase_keep_start(text, width - end).text,
                         whole.text + length - end);
}

struct phrase phrase_function(const struct source_place *place)
{
    if (!place->function || strlen(place->function) <= LONG_NAME_COLUMNS)
        return phrase_text(place->function);
    char *name = strdup(place->function);
    if (name)
        empty_template_arguments(name);
    struct phrase phrase = phrase_text(name ? name : place->function);
    free(name);
    return phrase;
}

struct phrase phrase_unnamed(const char *module_name, const char *under)
{
    enum { MODULE_COLUMNS = 20 };
    struct phrase module = phrase_text(module_name);
    module.text[strcspn(module.text, ".")] = '\0';
    struct phrase caller = phrase_function(&(struct source_place){.function = under});
    return phrase_format("[%.*s code under %s]", MODULE_COLUMNS, module.text,
                         phrase_keep_end(caller, LONG_NAME_COLUMNS).text);
}

/* "halo.c:88", "app+0x1a2b" or, for a whole function, "app". */
static struct phrase line_or_offset(const struct source_place *place)
{
    const char *name = place->file ? text_base_name(place->file) : place->module_name;
    struct phrase spelled = phrase_keep_end(phrase_text(name), sizeof(struct phrase) / 2);
    if (place->file)
        return phrase_format("%s:%" PRId64, spelled.text, place->line);
    return name && place->offset != UNKNOWN
               ? phrase_format("%s+0x%" PRIx64, spelled.text, place->offset)
               : spelled;
}

/* In a program that they can rebuild, users may look an offset up. A name in brackets is no
 * function's. */
static bool offset_is_of_use(const struct source_place *place)
{
    return place->offset != UNKNOWN && !is_shared_library(place->module_name) &&
           !(place->function && place->function[0] == '[');
}

struct phrase phrase_where(const struct source_place *place)
{
    enum { WHERE_COLUMNS = 34, LEAST_NAME_COLUMNS = 12 };
    const char *name = place->function ? place->function : place->under;
    if (place->file || !place->module_name || !name)
        return line_or_offset(place);
    struct phrase lead = phrase_text(place->function ? "" : "under ");
    if (offset_is_of_use(place))
        lead =
            phrase_format("%s %s", line_or_offset(place).text, place->function ? "in " : "under ");
    size_t room = max_u64(excess_u64(WHERE_COLUMNS, strlen(lead.text)), LEAST_NAME_COLUMNS);
    return phrase_format(
        "%s%s", lead.text,
        phrase_keep_end(phrase_function(&(struct source_place){.function = name}), room).text);
}

struct phrase phrase_site(const struct source_place *place)
{
    return place_is_unknown(place) ? phrase_text("(other)") : phrase_where(place);
}

struct phrase phrase_place(const struct source_place *place)
{
    if (place_is_unknown(place))
        return phrase_text("an unknown place");
    if (!place->file && place->under)
        return phrase_unnamed(place->module_name, place->under);
    struct phrase where = phrase_keep_end(line_or_offset(place), LONG_NAME_COLUMNS);
    if (!place->function)
        return where;
    struct phrase function = phrase_keep_end(phrase_function(place), LONG_NAME_COLUMNS);
    return place->file || offset_is_of_use(place)
               ? phrase_format("%s (%s)", function.text, where.text)
               : function;
}
