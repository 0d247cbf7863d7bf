/* The samples show three kinds of such work: making and parsing text, if the job's files get
 * enough bytes for it; the rest of a function that is named for I/O, unless that mostly
 * computes; and time in I/O calls beyond what timing them has estimated. */
#include "report/findings/io_work.h"

#include "common/base/text.h"
#include "common/sources/io/rows.h"
#include "report/base/figures.h"

#include <math.h>

/* Text that is made more slowly than this for each byte of the job's files is not for them. */
#define MOST_NS_FOR_BYTE 2000.0

/* A function that is named for I/O may still mostly compute. */
#define LEAST_IO_SHARE (1.0 / 3)

/* One of the user's that has this much of all the work holds the steps themselves. */
#define MOST_WORK_SHARE 0.9

enum role { NO_ROLE, MAY_DO_IO, DOES_IO, FORMATS, PARSES };

struct function_facts {
    const struct code_function *function;
    bool has_role;
    enum role role;
    double io_ns, mpi_io_ns, text_ns, other_ns; /* under it */
};

static bool has_any(const char *name, const char *const *parts, bool any_case)
{
    for (; *parts; parts++)
        if (any_case ? strcasestr(name, *parts) : strstr(name, *parts))
            return true;
    return false;
}

#define LIST_OF(...) ((const char *const[]){__VA_ARGS__, NULL})

/* What comes before a parameter list or template arguments. */
static struct phrase bare_name(const struct code_function *function)
{
    return phrase_format("%.*s", (int)strcspn(function->name, "(<"), function->name);
}

static enum role role_of(const struct code_function *function)
{
    if (!function->name || function->is_wait || function->is_main)
        return NO_ROLE;
    struct phrase name = bare_name(function);
    if (function->is_library) {
        if (has_any(name.text,
                    LIST_OF("printf", "std::num_put", "ostream::_M_insert", "std::to_chars",
                            "savetxt", "to_csv", "iterencode"),
                    false))
            return FORMATS;
        if (has_any(name.text,
                    LIST_OF("scanf", "strtod", "strtof", "std::num_get", "istream::_M_extract",
                            "std::from_chars", "loadtxt", "genfromtxt", "read_csv"),
                    false))
            return PARSES;
        /* These also serve unformatted files. */
        if (has_any(name.text, LIST_OF("_gfortran_st_", "_gfortran_transfer_"), false))
            return DOES_IO;
        /* As in numpy, pickle and json, whose work on a small file far outlasts its system calls.
         */
        if (text_has_word("load save savez savez_compressed dump", name.text, strlen(name.text)))
            return DOES_IO;
    }
    return has_any(name.text,
                   LIST_OF("write", "read", "dump", "save", "load", "print", "view", "output",
                           "checkpoint", "close", "flush", "_put_", "_get_var"),
                   true) &&
                   !has_any(name.text, LIST_OF("thread", "spread", "ready", "balanc"), true)
               ? MAY_DO_IO
               : NO_ROLE;
}

/* NULL for a function with no role, and when out of memory. */
static struct function_facts *facts_at(struct io_work *work, const struct call_path *step)
{
    struct function_facts *facts = catalogue_item(
        &work->functions, &(struct function_facts){.function = step->line->function});
    if (facts && !facts->has_role) {
        facts->role = role_of(facts->function);
        facts->has_role = true;
    }
    return facts && facts->role != NO_ROLE ? facts : NULL;
}

static enum role text_role(struct io_work *work, const struct call_path *path)
{
    enum role role = NO_ROLE;
    for (const struct call_path *step = path; step; step = step->caller) {
        const struct function_facts *facts = facts_at(work, step);
        role = facts && facts->role >= FORMATS ? facts->role : role;
    }
    return role;
}

static bool is_work(const struct sample *sample)
{
    return sample->state == SAMPLE_USEFUL && !sample->is_off_cpu;
}

static bool is_in_mpi_io(const struct sample *sample)
{
    const char *leaf = sample->path ? sample->path->line->function->name : NULL;
    return sample->state == SAMPLE_MPI && leaf && text_starts_with(leaf, "[MPI_File_");
}

/* Returns all the time on text. */
static double weigh_functions(struct io_work *work, const struct samples *samples)
{
    double text_ns = 0;
    for (const struct sample *sample = samples->items; sample < samples->items + samples->count;
         sample++) {
        bool is_io = sample->state == SAMPLE_IO, is_mpi_io = is_in_mpi_io(sample);
        if (!is_io && !is_mpi_io && !is_work(sample))
            continue;
        bool is_text = is_work(sample) && text_role(work, sample->path) != NO_ROLE;
        double ns = (double)sample->row->time_ns;
        text_ns += is_text ? ns : 0;
        work->other_ns += is_work(sample) && !is_text ? ns : 0;
        for (const struct call_path *step = sample->path; step; step = step->caller) {
            struct function_facts *facts = facts_at(work, step);
            if (facts)
                *(is_io       ? &facts->io_ns
                  : is_mpi_io ? &facts->mpi_io_ns
                  : is_text   ? &facts->text_ns
                              : &facts->other_ns) += ns;
        }
    }
    return text_ns;
}

static bool does_io(const struct io_work *work, const struct function_facts *facts)
{
    if (!facts->function->is_library && facts->other_ns > MOST_WORK_SHARE * work->other_ns)
        return false;
    double ns = facts->io_ns + facts->mpi_io_ns + facts->text_ns;
    return ns > 0 && (facts->role != MAY_DO_IO || ns >= LEAST_IO_SHARE * (ns + facts->other_ns));
}

/* The outermost, or NULL. */
static const struct function_facts *io_function_on(struct io_work *work,
                                                   const struct call_path *path)
{
    const struct function_facts *found = NULL;
    for (const struct call_path *step = path; step; step = step->caller) {
        const struct function_facts *facts = facts_at(work, step);
        found = facts && does_io(work, facts) ? facts : found;
    }
    return found;
}

static double file_bytes(const struct analysis *analysis)
{
    double bytes = 0;
    FOR_EACH_ROW (io_site_row, site, analysis->profile, ROWS_IO_SITES)
        bytes += (double)site->bytes_read + (double)site->bytes_written -
                 (double)figure_max(site->bytes_before_init, 0);
    FOR_EACH_ROW (mpi_call_row, site, analysis->profile, ROWS_MPI_CALLS)
        if (text_starts_with(site->name, "MPI_File_"))
            bytes += (double)site->bytes_sent + (double)site->bytes_received;
    return bytes;
}

static int row_against_thread(const void *row, const void *item)
{
    const struct sample_row *sample = row;
    const struct thread_row *thread = ((const struct thread_summary *)item)->row;
    int order = figure_order(sample->rank, thread->rank);
    return order ? order : figure_order(sample->thread, thread->thread);
}

static void add_text_call(struct io_work *work, struct catalogue *calls,
                          const struct sample *sample, enum role role)
{
    struct own_call own = own_call_of(sample->path);
    struct text_call *call =
        own.step ? catalogue_item(calls,
                                  &(struct text_call){own.step->line, own.entry, 0, role == PARSES})
                 : NULL;
    if (!call)
        return;
    figure_add(&call->time_ns, sample->row->time_ns);
    if (call->time_ns > work->text_call.time_ns)
        work->text_call = *call;
}

/* NULL if the job does not list it. */
static const struct thread_summary *thread_of(const struct job_summary *job,
                                              const struct sample *sample)
{
    size_t at = first_not_before(sample->row, job->by_thread, job->thread_count,
                                 sizeof *job->by_thread, row_against_thread);
    bool is_listed =
        at < job->thread_count && row_against_thread(sample->row, &job->by_thread[at]) == 0;
    return is_listed ? &job->by_thread[at] : NULL;
}

static void add_sample(struct io_work *work, const struct job_summary *job, struct catalogue *calls,
                       const struct sample *sample)
{
    enum role role = calls ? text_role(work, sample->path) : NO_ROLE;
    const struct function_facts *function = io_function_on(work, sample->path);
    const struct thread_summary *summary = thread_of(job, sample);
    if ((role == NO_ROLE && !function) || !summary)
        return;
    struct thread_io_work *thread = &work->threads[summary - job->by_thread];
    *(role != NO_ROLE                         ? &thread->text_ns
      : function->mpi_io_ns > function->io_ns ? &thread->around_mpi_io_ns
                                              : &thread->around_ns) +=
        (double)sample->row->time_ns / (double)summary->weight;
    if (role != NO_ROLE)
        add_text_call(work, calls, sample, role);
}

/* Calls of a few nanoseconds are mostly left untimed, and the way into and out of them reads as
 * useful work. Samples find the thread there all the same. */
static void add_untimed_io(struct io_work *work, const struct analysis *analysis,
                           struct arena *arena)
{
    static const double least_ns = 40e6;
    const struct job_summary *job = &analysis->job;
    const struct samples *samples = &analysis->samples.samples;
    double *sampled_ns = arena_array(arena, job->thread_count, sizeof *sampled_ns);
    double *counts = arena_array(arena, job->thread_count, sizeof *counts);
    if (!sampled_ns || !counts)
        return;
    for (size_t index = 0; index < samples->count; index++) {
        const struct sample *sample = &samples->items[index];
        const struct thread_summary *thread =
            sample->state == SAMPLE_IO ? thread_of(job, sample) : NULL;
        if (!thread)
            continue;
        sampled_ns[thread - job->by_thread] += (double)sample->row->time_ns;
        counts[thread - job->by_thread] += (double)sample->row->samples;
    }
    for (size_t index = 0; index < job->thread_count; index++) {
        const struct thread_summary *thread = &job->by_thread[index];
        double ns = sampled_ns[index] - (double)thread->time.state_ns[THREAD_IO];
        double chance_share = 2 / sqrt(fmax(counts[index], 1));
        if (ns >= fmax(least_ns, sampled_ns[index] * fmax(chance_share, 0.1)))
            work->threads[index].around_ns += ns / (double)thread->weight;
    }
}

static void forget_text(struct io_work *work)
{
    for (size_t index = 0; index < work->functions.count; index++) {
        struct function_facts *facts = work->functions.items[index];
        facts->other_ns += facts->text_ns;
        facts->text_ns = 0;
    }
}

struct io_work io_work_find(const struct analysis *analysis, struct arena *arena)
{
    struct io_work work = {.functions = CATALOGUE_OF(struct function_facts, has_role, arena)};
    const struct samples *samples = &analysis->samples.real_time;
    double bytes = file_bytes(analysis);
    if (bytes <= 0 || !samples->count)
        return work;
    bool is_text_for_files = weigh_functions(&work, samples) <= MOST_NS_FOR_BYTE * bytes;
    if (!is_text_for_files)
        forget_text(&work);
    work.threads = arena_array(arena, analysis->job.thread_count, sizeof *work.threads);
    struct catalogue calls = CATALOGUE_OF(struct text_call, time_ns, arena);
    for (size_t index = 0; work.threads && index < samples->count; index++)
        if (is_work(&samples->items[index]))
            add_sample(&work, &analysis->job, is_text_for_files ? &calls : NULL,
                       &samples->items[index]);
    catalogue_close(&calls, NULL);
    if (work.threads)
        add_untimed_io(&work, analysis, arena);
    return work;
}

void io_work_close(struct io_work *work)
{
    catalogue_close(&work->functions, NULL);
}

struct thread_io_work io_work_of(const struct io_work *work, const struct job_summary *job,
                                 const struct thread_summary *thread)
{
    return work->threads ? work->threads[thread - job->by_thread] : (struct thread_io_work){0};
}

bool io_work_is_on(struct io_work *work, const struct call_path *path)
{
    return work->threads && io_function_on(work, path);
}
