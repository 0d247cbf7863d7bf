#include "report/text/report.h"

#include "common/base/text.h"
#include "report/render/text.h"
#include "report/text/excerpts.h"
#include "report/text/sections.h"

#include <string.h>

static void write_part(struct page *page, const struct analysis *analysis,
                       const struct report_part *part)
{
    if (part->table)
        text_table_write(page, part->table);
    else
        part->write(page, analysis);
}

/* Even one table needs a word on which job it is of, and on what the profile lacks. */
static void write_chosen(struct page *page, const struct analysis *analysis,
                         const struct contents *contents)
{
    bool has_summary = false;
    for (size_t index = 0; index < contents->count; index++)
        has_summary |= contents->parts[index].is_chosen &&
                       part_is_under(&contents->parts[index], PART_SUMMARY);
    if (!has_summary)
        text_header(page, analysis);
    for (size_t index = 0; index < contents->count; index++)
        if (contents->parts[index].is_chosen)
            write_part(page, analysis, &contents->parts[index]);
    if (!has_summary)
        text_first_remarks(page, analysis_of_job(analysis));
}

static void write_what_is_left_out(struct page *page, const struct contents *contents, size_t first)
{
    char names[2000] = "";
    const char *example = NULL;
    for (size_t index = first; index < contents->count; index++) {
        const struct report_part *part = &contents->parts[index];
        if (part->is_chosen || (part->table && part->table->form == TABLE_VIEW))
            continue;
        text_append(names, sizeof names, "%s%s", example ? ", " : "", part->name);
        if (!example || strcmp(part->name, "ranks") == 0)
            example = part->name;
    }
    page_heading(page, "More");
    if (example) {
        page_paragraph(page, "", "These tables are left out: %s. To see one:", names);
        page_report_command(page, phrase_format(" --table %s", example).text);
    }
    fputs("To see every table and row:\n", page->stream);
    page_command_for_all(page);
}

static void write_report(struct page *page, const struct analysis *analysis,
                         struct contents *contents)
{
    bool is_whole = page->options.all_rows || contents->chooses_all;
    size_t first = 0;
    page->options.tables = NULL;
    if (analysis->comparison.whole) {
        text_header(page, analysis);
        text_last_stacks(page, analysis, LONG_TABLE_ROWS);
    } else {
        text_first_screen(page, analysis);
        text_other_findings(page, analysis, text_room_for_findings(analysis));
        text_efficiency_parts(page, analysis);
        first = OPENING_PARTS;
    }
    for (size_t index = first; index < contents->count; index++) {
        struct report_part *part = &contents->parts[index];
        if (is_whole)
            write_part(page, analysis, part);
        else
            part->is_chosen = excerpt_write(page, analysis, part);
        /* A selection's first table takes the place of the bars, so the remarks follow it. */
        if (part_is_under(part, "selection.states"))
            text_first_remarks(page, analysis_of_job(analysis));
    }
    text_other_remarks(page, analysis_of_job(analysis));
    if (!is_whole)
        write_what_is_left_out(page, contents, first);
}

bool text_report_write(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    struct contents contents;
    char problem[CONTENTS_PROBLEM_BYTES];
    if (!contents_build(&contents, analysis))
        return false;
    struct page page = page_open(stream, options);
    if (options.tables)
        contents_choose(&contents, options.tables, problem);
    if (options.tables && !contents.chooses_all)
        write_chosen(&page, analysis, &contents);
    else
        write_report(&page, analysis, &contents);
    contents_release(&contents);
    return page_close(&page);
}

bool text_summary_write(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    struct page page = page_open(stream, options);
    text_first_screen(&page, analysis);
    return page_close(&page);
}

bool text_contents_write(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    struct contents contents;
    if (!contents_build(&contents, analysis))
        return false;
    struct page page = page_open(stream, options);
    contents_list(&page, &contents);
    contents_release(&contents);
    return page_close(&page);
}
