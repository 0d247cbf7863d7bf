#include "libmpiprof/backend/partners.h"

static struct wait_record *continue_polling(struct thread *thread, struct mpi_site_record *site,
                                            uint64_t start_ticks)
{
    struct wait_record *wait = &thread->record->wait;
    if (wait->polling_since_ticks) {
        wait->poll_gap_ticks = start_ticks - wait->polled_ticks;
    } else {
        wait->polling_since_ticks = start_ticks;
        wait->poll_gap_ticks = 0;
        wait->partner_count = 0;
    }
    wait->site = (uintptr_t)site;
    wait->polled_ticks = start_ticks;
    return wait;
}

static void add_partner(struct wait_record *wait, uint64_t partner)
{
    for (size_t index = 0; index < wait->partner_count; index++)
        if (wait->partners[index] == partner)
            return;
    if (wait->partner_count == MOST_PARTNERS)
        wait->partners[MOST_PARTNERS - 1] = PARTNER_UNKNOWN;
    else if (partner != PARTNER_NONE)
        wait->partners[wait->partner_count++] = partner;
}

void note_failed_poll(struct thread *thread, struct mpi_site_record *site, uint64_t start_ticks,
                      uint64_t partner)
{
    add_partner(continue_polling(thread, site, start_ticks), partner);
}

void note_failed_test(const struct call *call, int count, const MPI_Request *requests)
{
    struct wait_record *wait = continue_polling(call->thread, call->site, call->start_ticks);
    int looked_up = 0;
    for (int index = 0; index < count && looked_up <= MOST_PARTNERS; index++)
        if (requests[index] != MPI_REQUEST_NULL)
            add_partner(wait, ++looked_up > MOST_PARTNERS ? PARTNER_UNKNOWN
                                                          : partner_of_request(requests[index]));
}
