/* Explains the time in file I/O: who does it, what makes it slow, and what would mend that. */
#include "common/sources/io/rows.h"
#include "report/findings/costliest_thread.h"
#include "report/findings/file_io.h"
#include "report/findings/own_waits.h"

enum { SMALL_CALL_BYTES = 4096, MANY_CALLS = 1000, FEW_CALLS = 3 };

enum pattern {
    WRITES_TEXT,
    READS_TEXT,
    SYNCS,
    FLUSHES,
    REOPENS,
    REOPENS_FEW,
    OPENS_MANY,
    LOOKS_UP,
    SEEKS,
    SMALL_WRITES,
    SMALL_READS,
    WRITES,
    READS,
    SLOW_CALLS,
    PATTERN_COUNT
};

static const struct {
    const char *deed, *advice;
} patterns[PATTERN_COUNT] = {
    [WRITES_TEXT] = {"formats its output as text", "Write that output less often, and in binary."},
    [READS_TEXT] = {"parses its input from text", "Convert that input to a binary format."},
    [SYNCS] = {"keeps syncing files to the disk", "Write less often, and sync only at the end."},
    [FLUSHES] = {"keeps flushing its output", "Write less often, and flush only at the end."},
    [REOPENS] = {"keeps opening one file again", "Keep the file open, and use it less often."},
    [REOPENS_FEW] = {"keeps opening the same files again",
                     "Keep the files open, and use them less often."},
    [OPENS_MANY] = {"opens many files", "Use one larger file, and use it less often."},
    [LOOKS_UP] = {"makes many calls on files and folders",
                  "Use fewer files, or remember the answers."},
    [SEEKS] = {"keeps seeking in files", "Read and write in order, in larger blocks."},
    [SMALL_WRITES] = {"makes many small writes", "Gather the data, and write larger blocks."},
    [SMALL_READS] = {"makes many small reads", "Read larger blocks, and take the data from those."},
    [WRITES] = {"spends long writing files", "Write less, or less often."},
    [READS] = {"spends long reading files", "Read less, or keep what was read in memory."},
    [SLOW_CALLS] = {"waits long for the file system",
                    "Use a faster file system, such as a local disk."},
};

/* What the costliest thread does. */
struct thread_io {
    const struct thread_summary *thread;
    const struct group *site;   /* its costliest; may be NULL */
    struct io_site_row at_site; /* its own calls there */
    double reading_ns, writing_ns;
    double text_ns;
    bool is_alone;
};

static bool does(const struct io_site_row *site, const char *operations)
{
    return site->operation && text_has_word(operations, site->operation, strlen(site->operation));
}

static wide_int calls_in_run(const struct io_site_row *site)
{
    return site->calls - figure_max(site->calls_before_init, 0);
}

static void find_site(const struct diagnosis *diagnosis, struct thread_io *io)
{
    struct groups sites =
        groups_gather(diagnosis->analysis->profile, ROWS_IO_SITES, true, diagnosis->arena);
    groups_divide(sites, COLUMN(io_site_row, rank) | COLUMN(io_site_row, thread), diagnosis->arena);
    FOR_EACH_GROUP (site, sites)
        FOR_EACH_GROUP (part, site->parts) {
            const struct io_site_row *sum = part->sum;
            if (sum->rank != io->thread->row->rank || sum->thread != io->thread->row->thread)
                continue;
            double ns = (double)sum->time_ns / (double)io->thread->weight;
            io->reading_ns += does(sum, "read") ? ns : 0;
            io->writing_ns += does(sum, "write flush sync") ? ns : 0;
            if (sum->time_ns > io->at_site.time_ns) {
                io->site = site;
                io->at_site = *sum;
            }
        }
}

static bool is_mostly_text(const struct diagnosis *diagnosis, const struct thread_io *io)
{
    return diagnosis->io_work.text_call.line &&
           io->text_ns > (double)io->at_site.time_ns / (double)io->thread->weight;
}

/* Whether half of so many opens are of files that were each opened many times. */
static bool reopens_files(const struct profile *profile, double opens)
{
    enum { MANY_OPENS = 10 };
    double again = 0;
    FOR_EACH_ROW (io_file_row, file, profile, ROWS_IO_FILE_TOTALS)
        if (file->ranks > 0 && file->opens >= (wide_int)MANY_OPENS * file->ranks)
            again += (double)file->opens;
    return again >= opens / 2;
}

static enum pattern pattern_of(const struct diagnosis *diagnosis, const struct thread_io *io)
{
    const struct io_site_row *site = &io->at_site;
    if (is_mostly_text(diagnosis, io))
        return diagnosis->io_work.text_call.parses ? READS_TEXT : WRITES_TEXT;
    if (!io->site)
        return SLOW_CALLS;
    double calls = (double)calls_in_run(site) / (double)io->thread->weight;
    double bytes = ((double)site->bytes_read + (double)site->bytes_written) / (double)site->calls;
    bool are_small = calls >= MANY_CALLS && bytes < SMALL_CALL_BYTES;
    const char *name = io->site->key->name, *path = io_site_path(site);
    if (does(site, "write"))
        return !are_small ? WRITES : strstr(name, "printf") ? WRITES_TEXT : SMALL_WRITES;
    if (does(site, "read"))
        return !are_small ? READS : strstr(name, "scanf") ? READS_TEXT : SMALL_READS;
    if (calls <= FEW_CALLS)
        return io->writing_ns > 0 && !does(site, "open metadata") ? WRITES : SLOW_CALLS;
    if (does(site, "sync flush"))
        return does(site, "sync") ? SYNCS : FLUSHES;
    if (does(site, "open close") && path && !io_path_is_folder(path))
        return REOPENS;
    if (does(site, "open close"))
        return reopens_files(diagnosis->analysis->profile, calls) ? REOPENS_FEW : OPENS_MANY;
    return does(site, "seek") ? SEEKS : LOOKS_UP;
}

/* The figures are the site's, as in its table, of which the route may have only a part. */
static void say_site(const struct diagnosis *diagnosis, const struct thread_io *io,
                     struct finding *finding)
{
    const struct io_site_row *sum = io->site->sum;
    struct route route = route_to_site(&diagnosis->analysis->routes, SITE_IO, io->site->key,
                                       io->at_site.rank, diagnosis->arena);
    cause_is_at(finding, &route);
    bool is_direct = !route_is_indirect(&route, &io->site->key->place) && !route.caller;
    const char *path = io_site_path(sum);
    SAY_WHERE(finding, "%s", phrase_keep_start(io->site->key->name, 32).text);
    if (is_direct && !place_is_unknown(&route.line))
        SAY(finding, " in %s", phrase_place(&route.line).text);
    SAY(finding, " takes %s%s over %s", sum->timed_calls < sum->calls ? "about " : "",
        phrase_time(sum->time_ns).text, phrase_count_of(calls_in_run(sum), "call").text);
    wide_int bytes = numbers_sum(sum->bytes_read, sum->bytes_written);
    if (bytes > 0 && sum->calls > 1)
        SAY(finding, " of %s each", phrase_bytes(bytes / sum->calls).text);
    if (path && !io_path_is_folder(path))
        SAY(finding, " on %s", phrase_keep_ends(text_base_name(path), 40).text);
    if (sum->time_ns - io->at_site.time_ns / io->thread->weight > sum->time_ns / 100)
        SAY(finding, ", summed over %s",
            diagnosis->analysis->job.working_threads.max > 1 ? "threads" : "ranks");
    if (!is_direct && !place_is_unknown(&route.line))
        SAY(finding, ", %s in %s", route_is_nearly_all(&route) ? "nearly all" : "above all",
            phrase_route_place(&route, false).text);
    SAY(finding, ".");
}

static void say_text(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct text_call *call = &diagnosis->io_work.text_call;
    cause_is_in(finding, call->line, call->entry);
    SAY_WHERE(finding, "%s%s takes about %s%s to convert text.",
              phrase_own_call(call->entry, call->line).text, entry_name(call->entry) ? "," : "",
              phrase_time(call->time_ns).text,
              diagnosis->analysis->job.working_threads.sum > 1 ? " in all" : "");
}

static void say_cost(const struct diagnosis *diagnosis, const struct thread_io *io,
                     const char *doer, struct finding *finding)
{
    wide_int state_ns = io->thread->time.state_ns[THREAD_IO] / io->thread->weight;
    struct thread_io_work work =
        io_work_of(&diagnosis->io_work, &diagnosis->analysis->job, io->thread);
    if (state_ns == 0) {
        SAY_COST(finding, "All threads together also spend %s in file I/O.",
                 phrase_time(diagnosis->analysis->job.time.state_ns[THREAD_IO]).text);
        return;
    }
    SAY_COST(finding, "%s spends %s in file I/O", doer, phrase_time(state_ns).text);
    if (work.text_ns + work.around_ns >= (double)state_ns / 10)
        SAY(finding, ", plus time to %s",
            work.text_ns > work.around_ns ? "convert the text" : "prepare the data");
    if (state_ns < diagnosis->analysis->job.time.state_ns[THREAD_IO] / 4 * 3)
        SAY(finding, ", and all threads together %s",
            phrase_time(diagnosis->analysis->job.time.state_ns[THREAD_IO]).text);
    SAY(finding, ".");
}

static const struct charge *longest_wait(const struct loss *loss)
{
    const struct charge *longest = NULL;
    double waits_ns = 0;
    for (const struct charge *charge = loss->charges; charge < loss->charges + loss->count;
         charge++)
        if (charge_is_wait_for_io(charge)) {
            waits_ns += charge->cost_ns;
            longest = longest ? longest : charge;
        }
    return waits_ns >= loss->cost_ns / 10 ? longest : NULL;
}

/* The busiest rank too waits for the others' I/O, where they take turns. */
static double waits_of_busiest_ns(const struct loss *loss)
{
    const struct loads *loads = loss->diagnosis->loads;
    const struct load *busiest = loads->items;
    for (const struct load *load = loads->items; load < loads->items + loads->count; load++)
        busiest = load_busy_ns(load) > load_busy_ns(busiest) ? load : busiest;
    double ns = 0;
    for (const struct charge *charge = loss->charges; charge < loss->charges + loss->count;
         charge++)
        if (charge_is_wait_for_io(charge) && charge->load == busiest &&
            ((const struct group_key *)charge->subject)->name)
            ns += charge->cost_ns / busiest->ranks / busiest->threads;
    return fmin(ns, busiest->wait_ns);
}

/* Advice on writing does nothing for the input, nor the other way round. */
static double share_advised(const struct diagnosis *diagnosis, const struct thread_io *io,
                            enum pattern pattern)
{
    bool writes = pattern == WRITES_TEXT || pattern == SYNCS || pattern == FLUSHES ||
                  pattern == SMALL_WRITES || pattern == WRITES;
    bool reads = pattern == READS_TEXT || pattern == SMALL_READS || pattern == READS;
    double other_ns = writes ? io->reading_ns : reads ? io->writing_ns : 0;
    return fmax(1 - other_ns / fmax(thread_io_ns(diagnosis, io->thread), 1), 0);
}

void explain_file_io(const struct loss *loss, struct finding *finding)
{
    const struct diagnosis *diagnosis = loss->diagnosis;
    const struct job_summary *job = &diagnosis->analysis->job;
    struct costliest_thread who = costliest_thread(diagnosis, thread_io_ns, finding);
    if (!who.thread)
        return;
    struct thread_io io = {who.thread, .is_alone = who.is_alone,
                           .text_ns = io_work_of(&diagnosis->io_work, job, who.thread).text_ns};
    find_site(diagnosis, &io);
    enum pattern pattern = pattern_of(diagnosis, &io);
    const struct charge *wait = longest_wait(loss);
    SAY_TITLE(finding, "%s %s%s", who.subject.text, patterns[pattern].deed,
              wait && io.is_alone ? " while the others wait" : "");
    if (is_mostly_text(diagnosis, &io))
        say_text(diagnosis, finding);
    else if (io.site)
        say_site(diagnosis, &io, finding);
    place_at_cause(finding);
    say_cost(diagnosis, &io, who.name.text, finding);
    if (wait) {
        const struct group_key *site = wait->subject;
        SAY_COST(finding, "Others wait for that, above all in %s.",
                 site->name ? phrase_own_site(site, false).text : "OpenMP");
    }
    double gain_ns = ((double)finding->gain_ns + waits_of_busiest_ns(loss)) *
                     share_advised(diagnosis, &io, pattern);
    /* What is done only once cannot be done less often. */
    bool is_once =
        (pattern == READS || pattern == WRITES) && calls_in_run(&io.at_site) <= FEW_CALLS;
    if (is_once && io.is_alone && job->row->ranks > 1) {
        SAY_TRY(finding, "Share that I/O among the ranks, as with MPI-IO.");
        gain_ns *= 1 - 1 / (double)job->row->ranks;
    } else {
        SAY_TRY(finding, "%s", patterns[is_once ? SLOW_CALLS : pattern].advice);
    }
    finding->gain_ns = figure_min(figure_of(gain_ns), job->wall_ns);
}
