/* Charges waiting in MPI to a kind and a place. */

#include "report/findings/activity.h"
#include "report/findings/delays.h"
#include "report/findings/own_waits.h"

static double io_share_of(const struct diagnosis *diagnosis, const struct lateness *lateness)
{
    if (diagnosis->analysis->job.time.state_ns[THREAD_IO] == 0 || !lateness->culprit)
        return 0;
    struct activity activity = activity_of_culprit(diagnosis, lateness);
    return activity_io_share(diagnosis, &activity, lateness->wait_ns);
}

/* All of a delay has the kind and place of its first symptom. The saving is summed over ranks. */
static struct charge charge_of(const struct delay *delay, const struct load *load, double cost_ns,
                               double saving_ns)
{
    const struct symptom *first = delay->symptoms[0];
    const struct group_key *site = first->site.count ? first->site.items->site : NULL;
    return (struct charge){first->kind,
                           site ? *site : NOWHERE,
                           load,
                           delay->share * cost_ns,
                           delay->share * saving_ns,
                           delay,
                           site ? &own_site_of(site)->route : NULL};
}

static void charge_symptom(struct diagnosis *diagnosis, const struct delay *delay,
                           const struct symptom *symptom)
{
    const struct waits *site = &symptom->site;
    double io_share = io_share_of(diagnosis, &symptom->lateness);
    for (size_t index = 0; index < site->count; index++) {
        const struct wait *wait = &site->items[index];
        if (wait_is_between_work(wait))
            continue;
        double cost_ns = wait_thread_cost_ns(diagnosis, wait);
        double waited_ns = wait_held_up_ns(wait) * wait->load->ranks *
                           (1 - facts_of(diagnosis, wait->load)->host_share);
        charge_wait_for_io(diagnosis, wait->load, wait->site, io_share * cost_ns);
        diagnosis_charge(diagnosis, charge_of(delay, wait->load, (1 - io_share) * cost_ns,
                                              symptom->is_echo ? 0 : (1 - io_share) * waited_ns));
    }
    /* An early finish is in no thread's waits, of which a lack of cores has had its share. */
    for (size_t index = 0; !site->count && index < diagnosis->loads->count; index++) {
        const struct load *load = &diagnosis->loads->items[index];
        double no_core_ns =
            facts_of(diagnosis, symptom->lateness.culprit)->own_ns[THREAD_CPU_WAIT] -
            facts_of(diagnosis, load)->own_ns[THREAD_CPU_WAIT];
        double early_ns =
            (1 - io_share) * (symptom->held_ns[index] - fmax(no_core_ns, 0)) * load->ranks;
        diagnosis_charge_whole(diagnosis,
                               charge_of(delay, load, early_ns * load->threads, early_ns));
    }
}

void charge_mpi_waits(struct diagnosis *diagnosis)
{
    diagnosis->own_waits = own_waits_gather(diagnosis);
    const struct waits *all = &diagnosis->own_waits;
    for (size_t index = 0; index < all->count; index++) {
        const struct wait *wait = &all->items[index];
        double lost_ns = wait_lost_ns(wait);
        if (wait_is_between_work(wait))
            diagnosis_charge(diagnosis,
                             (struct charge){BUSY_POLLING, *wait->site, wait->load, lost_ns,
                                             load_wall_of_mpi_ns(wait->load, lost_ns), wait->site,
                                             &own_site_of(wait->site)->route});
    }
    struct delays delays = delays_gather(diagnosis);
    for (size_t at = 0; at < delays.count; at++)
        for (size_t index = 0; index < delays.items[at].count; index++)
            charge_symptom(diagnosis, &delays.items[at], delays.items[at].symptoms[index]);
}
