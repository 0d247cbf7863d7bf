#include "report/tables/code_phrases.h"

#include "common/base/text.h"

enum { HOME_COLUMNS = 30, EVENT_COLUMNS = 24, NAMESAKE_COLUMNS = 60 };

struct phrase phrase_code_home(const struct code_function *function)
{
    if (!function->file)
        return phrase_text(function->module_name);
    struct phrase file = phrase_keep_end(phrase_text(text_base_name(function->file)), HOME_COLUMNS);
    if (!function->has_namesake)
        return file;
    return phrase_format("%s, %s", file.text,
                         phrase_keep_start(function->module_name, HOME_COLUMNS).text);
}

struct phrase phrase_code_distinct(const struct code_function *function)
{
    if (!function->has_namesake || function->is_wait)
        return phrase_code(function);
    return phrase_format("%s (%s)", phrase_keep_end(phrase_code(function), NAMESAKE_COLUMNS).text,
                         phrase_keep_end(phrase_code_home(function), HOME_COLUMNS).text);
}

struct phrase phrase_code_where(const struct code_line *line)
{
    struct source_place place = code_line_place(line);
    return line->file ? phrase_where(&place) : phrase_text(place.module_name);
}

struct phrase phrase_code_caller(const struct code_line *line)
{
    if (!line)
        return phrase_text("");
    return line->file ? phrase_code_where(line) : phrase_code(line->function);
}

struct phrase phrase_event(const struct sample_analysis *samples)
{
    return phrase_keep_start(samples->has_events ? samples->method->event : "", EVENT_COLUMNS);
}
