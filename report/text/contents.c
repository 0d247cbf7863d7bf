#include "report/text/contents.h"

#include "common/base/text.h"
#include "report/tables/build.h"
#include "report/text/sections.h"
#include "report/text/timeline.h"

#include <errno.h>
#include <string.h>

enum { NAME_BYTES = 64 };

static void add(struct contents *contents, struct report_part part)
{
    ARENA_APPEND(&contents->tables.arena, contents->parts, contents->count, part);
}

static void write_findings(struct page *page, const struct analysis *analysis)
{
    fputc('\n', page->stream);
    text_first_findings(page, analysis, SIZE_MAX / 2);
}

static bool has_anything(const struct report_table *table)
{
    return table_is_shown(table) && (table_shown_rows(table)->count || table->empty_title);
}

bool contents_build(struct contents *contents, const struct analysis *analysis)
{
    *contents = (struct contents){.parts = NULL};
    struct report_tables *tables = &contents->tables;
    if (!tables_build(tables, analysis))
        return false;
    if (!analysis->comparison.whole) {
        add(contents,
            (struct report_part){PART_SUMMARY, "The first screen", .write = text_first_screen});
        add(contents,
            (struct report_part){PART_FINDINGS, "Every finding", .write = write_findings});
    }
    const struct report_table *phases = tables_find(tables, "phases");
    for (size_t index = 0; index < tables->count; index++) {
        const struct report_table *table = &tables->items[index];
        if (table == phases && analysis->timeline.bin_count)
            add(contents, (struct report_part){PART_TIMELINE, "Over time", .write = text_strip});
        if (has_anything(table))
            add(contents, (struct report_part){table->path, table->title, .table = table});
    }
    if (!tables->arena.out_of_memory)
        return true;
    contents_release(contents);
    errno = ENOMEM;
    return false;
}

void contents_release(struct contents *contents)
{
    tables_release(&contents->tables);
}

static bool is_under(const char *path, const char *name)
{
    size_t length = strlen(name);
    return strncasecmp(path, name, length) == 0 && (path[length] == '\0' || path[length] == '.');
}

bool part_is_under(const struct report_part *part, const char *name)
{
    return is_under(part->name, name);
}

/* "mpi.sites" is that table alone, though "mpi.sites.sizes" lies under it. */
static bool choose(struct contents *contents, const char *name)
{
    if (strcasecmp(name, ALL_PARTS) == 0)
        return contents->chooses_all = true;
    bool is_exact = false, found = false;
    for (size_t index = 0; index < contents->count; index++)
        is_exact |= strcasecmp(contents->parts[index].name, name) == 0;
    for (size_t index = 0; index < contents->count; index++) {
        struct report_part *part = &contents->parts[index];
        if (is_exact ? strcasecmp(part->name, name) == 0 : part_is_under(part, name))
            found = part->is_chosen = true;
    }
    return found;
}

static const char *why_not(const struct report_tables *tables, const char *name)
{
    if (strcasecmp(name, PART_SUMMARY) == 0 || strcasecmp(name, PART_FINDINGS) == 0)
        return "is of the whole job, and not of one rank or thread";
    const char *reason = "is not the name of a table in this report";
    for (size_t index = 0; *name && index < tables->count; index++) {
        const struct report_table *table = &tables->items[index];
        if (table->form == TABLE_UNMEASURED && is_under(name, table->path))
            return "was not measured in this run";
        if (table->title && is_under(table->path, name))
            reason = "has nothing to show in this report";
    }
    return reason;
}

bool contents_choose(struct contents *contents, const char *names,
                     char problem[CONTENTS_PROBLEM_BYTES])
{
    do {
        char name[NAME_BYTES];
        size_t length = strcspn(names, ",");
        text_copy_trimmed(name, sizeof name, names, length);
        if (!choose(contents, name)) {
            snprintf(problem, CONTENTS_PROBLEM_BYTES, "\"%s\" %s", name,
                     why_not(&contents->tables, name));
            return false;
        }
        names += length;
    } while (*names++ && names[strspn(names, " \t\r\n")]);
    return true;
}

void contents_list(struct page *page, const struct contents *contents)
{
    size_t width = 0;
    for (size_t index = 0; index < contents->count; index++)
        width = max_u64(width, strlen(contents->parts[index].name));
    for (size_t index = 0; index < contents->count; index++) {
        const struct report_part *part = &contents->parts[index];
        page_paragraph(page, phrase_format("%-*s  ", (int)width, part->name).text, "%s",
                       part->title);
    }
    fprintf(page->stream, "%-*s  Every table, with its first rows\n", (int)width, ALL_PARTS);
}
