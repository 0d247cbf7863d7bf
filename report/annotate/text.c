#include "report/annotate/text.h"

#include "report/annotate/listing.h"
#include "report/annotate/rows.h"
#include "report/base/legible.h"
#include "report/render/text.h"
#include "report/text/sections.h"

#include <string.h>

static void write_remarks(struct page *page, const struct annotation *annotation)
{
    const struct analysis *analysis = annotation->analysis;
    wide_int unplaced_ns = line_figures_cost_ns(&annotation->unplaced);
    if (unplaced_ns > 0)
        page_paragraph(page, "", "%s (%s) is in code with no line, such as that built without -g.",
                       phrase_time(unplaced_ns).text,
                       phrase_share(unplaced_ns, analysis->job.time.measured_ns).text);
    if (!analysis->samples.measured)
        page_paragraph(page, "", "The job was not sampled, so lines have no time of their own.");
    text_first_remarks(page, analysis_of_job(analysis));
    for (size_t index = 0; index < annotation->stale_module_count; index++)
        page_paragraph(page, "Note: ", "the binary %s %s. The figures are of the build that ran.",
                       annotation->stale_modules[index].path,
                       annotation->stale_modules[index].problem);
}

static void write_file_heading(struct page *page, const struct annotated_file *file)
{
    static const char *const warnings[] = {
        [SOURCE_UNCHECKED] = "the job could not read this source, so a change cannot be ruled out.",
        [SOURCE_NEWER] = "this source is newer than the binary that ran. If it was changed, "
                         "figures may stand beside the wrong lines.",
        [SOURCE_CHANGED] = "this source has changed since the run, so figures may stand beside the "
                           "wrong lines.",
    };
    fputc('\n', page->stream);
    page_style(page, "1");
    legible_write(page->stream, file->path, "");
    page_style(page, "0");
    if (strcmp(file->read_from, file->path) != 0) {
        fputs(", read from ", page->stream);
        legible_write(page->stream, file->read_from, "");
    }
    fputc('\n', page->stream);
    if (file->state == SOURCE_MISSING)
        page_paragraph(page, "Warning: ",
                       "this source is missing (%s). If it has moved, give its path or folder "
                       "after the profile.",
                       file->problem);
    else if (file->state != SOURCE_CURRENT)
        page_paragraph(page, "Warning: ", "%s", warnings[file->state]);
}

bool annotation_write_text(const struct annotation *annotation, struct text_options options,
                           FILE *stream)
{
    const struct analysis *analysis = annotation->analysis;
    struct page page = page_open(stream, options);
    const char *command = analysis->job.command ? analysis->job.command : "(unknown command)";
    fprintf(stream, "%s\n", phrase_keep_start(command, PAGE_COLUMNS).text);
    bool selects = options.selected && options.selected[0];
    page_paragraph(&page, "", "Figures are summed over %s%s. A share is of their %s.",
                   selects ? "the threads of" : "all ranks and threads",
                   selects ? options.selected : "",
                   phrase_time(analysis->job.time.measured_ns).text);
    write_remarks(&page, annotation);
    struct report_table files = annotation_chosen_files(annotation, &page.arena);
    text_table_write(&page, &files);
    for (size_t index = 0; index < annotation->file_count; index++)
        if (annotation->files[index]->chosen) {
            write_file_heading(&page, annotation->files[index]);
            listing_write(&page, annotation->files[index], analysis);
        }
    return page_close(&page);
}
