/* The efficiency model, as products of factors. */
#include "common/base/text.h"
#include "report/text/sections.h"

#include <string.h>

static const double NEARLY_ALL = 0.999;

struct factor_name {
    enum efficiency_factor factor;
    const char *name;
};

/* A job of one rank need not be told of its MPI balance, nor one with no threads of OpenMP. */
static bool is_beside_the_point(const struct analysis *analysis, enum efficiency_factor factor)
{
    if (analysis->efficiency.factors[factor] < NEARLY_ALL)
        return false;
    if (factor == EFFICIENCY_MPI_LOAD_BALANCE || factor == EFFICIENCY_MPI_COMMUNICATION)
        return analysis->job.present_ranks <= 1;
    if (factor == EFFICIENCY_OPENMP)
        return analysis->job.working_threads.max <= 1 || analysis->constructs.count == 0;
    return factor >= EFFICIENCY_ACTIVITY;
}

/* "A 50.0% = b 62.5% x c 80.0%". A list ends with no name. Parts above `most` are left out. */
static struct phrase phrase_product(const struct analysis *analysis,
                                    const struct factor_name *names, double most)
{
    const double *factors = analysis->efficiency.factors;
    struct phrase line =
        phrase_format("%s %s", names->name, phrase_efficiency(factors[names->factor]).text);
    const char *sign = "=";
    for (names++; names->name; names++) {
        double factor = factors[names->factor];
        if (factor < 0 || factor > most || is_beside_the_point(analysis, names->factor))
            continue;
        text_append(line.text, sizeof line.text, " %s %s %s", sign, names->name,
                    phrase_efficiency(factor).text);
        sign = "x";
    }
    return line;
}

/* Where the line is too long, the factors that lose least give way. */
static void write_product(struct page *page, const struct analysis *analysis,
                          const struct factor_name *names)
{
    static const double limits[] = {1, 1 - 1e-12, 0.999};
    struct phrase line = {""};
    for (size_t index = 0; index < COUNT_OF(limits); index++) {
        line = phrase_product(analysis, names, limits[index]);
        if (strlen(line.text) <= PAGE_COLUMNS)
            break;
    }
    page_paragraph(page, "", "%s", line.text);
}

void text_efficiency(struct page *page, const struct analysis *analysis)
{
    const double *factors = analysis->efficiency.factors;
    if (factors[EFFICIENCY_PARALLEL] >= 0)
        write_product(page, analysis,
                      (const struct factor_name[]){{EFFICIENCY_PARALLEL, "Parallel efficiency"},
                                                   {EFFICIENCY_MPI_LOAD_BALANCE, "MPI balance"},
                                                   {EFFICIENCY_MPI_COMMUNICATION, "communication"},
                                                   {EFFICIENCY_OPENMP, "OpenMP"},
                                                   {EFFICIENCY_ACTIVITY, "activity"},
                                                   {0}});
}

void text_efficiency_parts(struct page *page, const struct analysis *analysis)
{
    static const struct factor_name hosts[] = {{EFFICIENCY_MPI_LOAD_BALANCE, "MPI balance"},
                                               {EFFICIENCY_BETWEEN_HOSTS, "between hosts"},
                                               {EFFICIENCY_WITHIN_HOSTS, "within hosts"},
                                               {0}};
    static const struct factor_name threads[] = {{EFFICIENCY_OPENMP, "OpenMP"},
                                                 {EFFICIENCY_OPENMP_SERIAL, "serial code"},
                                                 {EFFICIENCY_OPENMP_LOAD_BALANCE, "load balance"},
                                                 {EFFICIENCY_OPENMP_SCHEDULING, "scheduling"},
                                                 {0}};
    static const struct factor_name states[] = {{EFFICIENCY_ACTIVITY, "Activity"},
                                                {EFFICIENCY_IO, "file I/O"},
                                                {EFFICIENCY_OFFLOAD, "offload"},
                                                {EFFICIENCY_BLOCKED, "blocked"},
                                                {EFFICIENCY_CPU_WAIT, "no core"},
                                                {EFFICIENCY_UNKNOWN, "unknown"},
                                                {0}};
    const struct job_summary *job = &analysis->job;
    bool of_hosts = job->hosts > 1, of_threads = job->working_threads.max > 1;
    bool of_states = job->notable_states & OPTIONAL_STATES;
    if (analysis->efficiency.factors[EFFICIENCY_PARALLEL] < 0 ||
        (!of_hosts && !of_threads && !of_states))
        return;
    page_heading(page, "Efficiency");
    if (of_hosts)
        write_product(page, analysis, hosts);
    if (of_threads)
        write_product(page, analysis, threads);
    if (!of_states)
        return;
    write_product(page, analysis, states);
    page_paragraph(page, "", "Activity is the useful part of the time outside MPI and OpenMP.");
}
