/* The entry points of the plug-in that a job's first rank loads to write its report. */
#include "common/profile/writer.h"
#include "report/analysis/owners/lists.h"
#include "report/findings/findings.h"
#include "report/list/summarise.h"
#include "report/saved/saved.h"
#include "report/symbols/locate.h"
#include "report/text/report.h"

#include <fenv.h>
#include <stdlib.h>

/* The program may trap on inexact results, or round in its own way. */
static void hold_floating_point(fenv_t *saved)
{
    fegetenv(saved);
    fesetenv(FE_DFL_ENV);
}

static void locate(struct profile *profile)
{
    fenv_t saved;
    hold_floating_point(&saved);
    symbols_locate(profile);
    code_lists_take_settings(profile);
    fesetenv(&saved);
}

static struct analysis *analyse(const struct profile *profile)
{
    fenv_t saved;
    hold_floating_point(&saved);
    struct analysis *analysis = malloc(sizeof *analysis);
    if (analysis && !analysis_build_with_findings(analysis, profile)) {
        free(analysis);
        analysis = NULL;
    }
    fesetenv(&saved);
    return analysis;
}

static void release(struct analysis *analysis)
{
    if (analysis)
        analysis_release(analysis);
    free(analysis);
}

static bool save(const struct profile *profile, const struct analysis *analysis, bool packs,
                 FILE *stream)
{
    fenv_t saved;
    hold_floating_point(&saved);
    struct summary_row summary = summary_of(analysis);
    bool written = saved_write(profile, &summary, packs ? PACK_ALWAYS : PACK_IF_LARGE, stream);
    fesetenv(&saved);
    return written;
}

static bool load(FILE *stream, struct profile *profile)
{
    fenv_t saved;
    hold_floating_point(&saved);
    char problem[SAVED_PROBLEM_BYTES];
    bool is_read = saved_read(stream, profile, problem);
    fesetenv(&saved);
    return is_read;
}

static bool write_text(const struct analysis *analysis, struct text_options options, FILE *stream,
                       bool (*write)(const struct analysis *, struct text_options, FILE *))
{
    fenv_t saved;
    hold_floating_point(&saved);
    bool written = write(analysis, options, stream);
    fesetenv(&saved);
    return written;
}

static bool write_report(const struct analysis *analysis, const char *saved_as, FILE *stream)
{
    return write_text(analysis, (struct text_options){.saved_as = saved_as}, stream,
                      text_report_write);
}

static bool write_summary(const struct analysis *analysis, const char *saved_as, bool for_terminal,
                          FILE *stream)
{
    return write_text(analysis,
                      (struct text_options){.for_terminal = for_terminal, .saved_as = saved_as},
                      stream, text_summary_write);
}

EXPORTED const struct profile_writer mpiprof_profile_writer = {
    locate, analyse, release, save, write_report, write_summary, load};
