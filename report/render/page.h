/* The stream that a text report goes to, and how to set prose on it. */
#ifndef MPIPROF_REPORT_RENDER_PAGE_H
#define MPIPROF_REPORT_RENDER_PAGE_H

#include "report/base/arena.h"

#include "report/base/phrases.h"
#include <stdio.h>

enum { PAGE_COLUMNS = 100 };

struct text_options {
    bool for_terminal;    /* otherwise the output is plain ASCII */
    bool all_rows;        /* otherwise long tables are cut */
    const char *tables;   /* the names of the only tables to show, between commas; or NULL */
    const char *saved_as; /* the profile's path, for the command that shows all rows */
    const char *selected; /* the options that this command repeats, as " --rank 3"; or NULL */
};

struct page {
    FILE *stream;
    struct text_options options;
    bool block_characters;
    bool colour;
    struct arena arena; /* for the rows of tables */
};

/* On a terminal, takes the style from the environment. */
struct page page_open(FILE *stream, struct text_options options);

/* These release the arena and flush the stream. False if either failed, and errno says which. */
bool stream_finish(FILE *stream, struct arena *arena);
bool page_close(struct page *page);

/* Wraps the text, after `lead` on the first line and under its end on the others. */
void page_paragraph(struct page *page, const char *lead, const char *format, ...) PRINTF_LIKE(3);

/* How many lines that takes, for text that is printable ASCII. */
size_t page_paragraph_lines(const char *lead, const char *text);

/* One line, bold on a terminal, after an empty one. */
void page_heading(struct page *page, const char *title);

/* The command that shows this report again with more options, such as " --all". It has a line of
 * its own, and is quoted for a shell. */
void page_report_command(struct page *page, const char *options);

/* The one that shows every row of the same tables. */
void page_command_for_all(struct page *page);

/* An ANSI graphic rendition such as "1" or "32", or "0" to end it. Nothing without colour. */
void page_style(struct page *page, const char *rendition);

#endif
