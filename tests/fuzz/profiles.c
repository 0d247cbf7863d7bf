#include "tests/fuzz/profiles.h"

#include "common/profile/checks/invariants.h"
#include "common/profile/registry.h"
#include "report/analysis/analysis.h"
#include "report/findings/findings.h"
#include "report/saved/saved.h"
#include "report/text/report.h"
#include "report/view.h"

#include <glob.h>
#include <stdlib.h>

const struct profile *stored_profile(unsigned number)
{
    static struct profile profiles[16];
    static glob_t paths;
    if (paths.gl_pathc == 0) {
        const char *pattern = getenv("STORED_PROFILES");
        if (!pattern || glob(pattern, 0, NULL, &paths) != 0 || paths.gl_pathc > COUNT_OF(profiles))
            abort();
        for (size_t index = 0; index < paths.gl_pathc; index++) {
            char problem[SAVED_PROBLEM_BYTES];
            FILE *stream = fopen(paths.gl_pathv[index], "r");
            profile_init(&profiles[index]);
            if (!stream || !saved_read(stream, &profiles[index], problem))
                abort();
            fclose(stream);
        }
    }
    return &profiles[number % max_u64(1, paths.gl_pathc)];
}

static void write_formats(const struct analysis *analysis)
{
    FILE *nowhere = fopen("/dev/null", "w");
    struct text_options options = {.saved_as = "profile.json"};
    struct text_options whole = {.saved_as = "profile.json", .tables = "all"};
    if (!nowhere || !text_report_write(analysis, options, nowhere) ||
        !text_report_write(analysis, whole, nowhere) ||
        !json_view_write(analysis, (struct text_options){0}, nowhere))
        abort();
    fclose(nowhere);
}

static void report_rank(const struct profile *profile, const struct analysis *whole, int64_t rank)
{
    char problem[256];
    struct selection selection = {.rank = rank, .thread = UNKNOWN};
    if (!selection_check(profile, selection, problem, sizeof problem))
        return;
    struct profile part;
    struct analysis analysis;
    profile_init(&part);
    selection_copy(&part, profile, selection);
    if (!analysis_build_with_findings(&analysis, &part) ||
        !comparison_make(&analysis, whole, selection))
        abort();
    write_formats(&analysis);
    analysis_release(&analysis);
    profile_release(&part);
}

void report_if_sound(struct profile *profile)
{
    char problem[256];
    profile_normalize(profile);
    if (!profile_check(profile, problem, sizeof problem))
        return;
    struct analysis analysis;
    if (!analysis_build_with_findings(&analysis, profile))
        abort();
    write_formats(&analysis);
    report_rank(profile, &analysis, 1);
    analysis_release(&analysis);
}
