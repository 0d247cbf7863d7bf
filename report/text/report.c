#include "report/text/report.h"

#include "report/text/sections.h"

bool text_report_write(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    struct page page = page_open(stream, options);
    if (analysis->comparison.whole) {
        text_comparison(&page, analysis);
    } else {
        text_first_screen(&page, analysis);
        text_other_findings(&page, analysis);
    }
    text_named_regions(&page, analysis);
    text_sampling(&page, analysis);
    text_hotspots(&page, analysis);
    text_mpi_calls(&page, analysis);
    text_mpi_callers(&page, analysis);
    text_mpi_traffic(&page, analysis);
    text_openmp_overheads(&page, analysis);
    text_openmp(&page, analysis);
    text_openmp_tasks(&page, analysis);
    text_call_stacks(&page, analysis);
    text_counts(&page, analysis);
    text_counters(&page, analysis);
    text_memory(&page, analysis);
    text_ranks(&page, analysis);
    text_threads(&page, analysis);
    text_other_remarks(&page, analysis_of_job(analysis));
    return page_close(&page);
}

bool text_summary_write(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    struct page page = page_open(stream, options);
    text_first_screen(&page, analysis);
    return page_close(&page);
}
