#include "report/findings/costliest_thread.h"

static struct phrase name_of(const struct job_summary *job, const struct load *load,
                             const struct finding *finding)
{
    bool is_listed = finding->cause_rank != UNKNOWN;
    struct phrase rank = phrase_number(finding->cause_rank);
    if (load->threads <= 1 && job->row->ranks == 1)
        return phrase_text("The program");
    if (load->threads <= 1)
        return is_listed ? phrase_format("Rank %s", rank.text)
                         : phrase_text("The mean unlisted rank");
    struct phrase thread =
        finding->cause_thread == UNKNOWN
            ? phrase_text("The mean other thread")
            : phrase_format("Thread %s", phrase_number(finding->cause_thread).text);
    if (job->row->ranks == 1)
        return thread;
    return phrase_format("%s of %s%s", thread.text, is_listed ? "rank " : "the mean unlisted rank",
                         is_listed ? rank.text : "");
}

struct costliest_thread costliest_thread(const struct diagnosis *diagnosis, lost_time *lost_ns,
                                         struct finding *finding)
{
    const struct job_summary *job = &diagnosis->analysis->job;
    struct costliest_thread who = {0};
    double most_ns = 0, all_ns = 0, least_of_ranks_ns = INFINITY;
    for (const struct rank_summary *rank = job->ranks; rank < job->ranks + job->rank_count;
         rank++) {
        double of_rank_ns = 0;
        FOR_EACH_THREAD (thread, rank) {
            double ns = thread->counts ? lost_ns(diagnosis, thread) : 0;
            all_ns += ns * (double)thread->weight;
            of_rank_ns = fmax(of_rank_ns, ns);
            who.thread = ns > most_ns ? thread : who.thread;
            most_ns = fmax(most_ns, ns);
        }
        least_of_ranks_ns = fmin(least_of_ranks_ns, of_rank_ns);
    }
    if (!who.thread)
        return who;
    const struct load *load = loads_find(diagnosis->loads, who.thread->row->rank);
    finding->cause_rank = load_rank(load);
    finding->cause_thread =
        who.thread->row->thread == OTHER_THREADS ? UNKNOWN : who.thread->row->thread;
    who.is_alone = most_ns >= 0.75 * all_ns;
    who.name = name_of(job, load, finding);
    bool is_on_all = job->row->ranks > 1 && job->present_ranks == job->row->ranks &&
                     least_of_ranks_ns >= most_ns / 2;
    who.subject = is_on_all ? phrase_text("Every rank") : who.name;
    return who;
}
