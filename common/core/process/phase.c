#include "common/core/process/phase.h"

#include <stdatomic.h>

/* Nothing leads back to PHASE_UNSTARTED, so 0 stands for no transition. In PHASE_RUN_COMMAND and
 * PHASE_AWAITS_MPI a parent has used neither MPI nor OpenMP, so its child may yet start one. Other
 * children record nothing. */
static const unsigned char transitions[PHASE_COUNT][EVENT_COUNT] = {
    [PHASE_UNSTARTED] = {[EVENT_START] = PHASE_STARTING},
    [PHASE_FORKED] = {[EVENT_START] = PHASE_STARTING},
    [PHASE_STARTING] =
        {[EVENT_STARTED] = PHASE_UNCLAIMED, [EVENT_GIVE_UP] = PHASE_OFF, [EVENT_FORK] = PHASE_OFF},
    [PHASE_UNCLAIMED] = {[EVENT_IS_COMMAND] = PHASE_RUN_COMMAND,
                         [EVENT_AWAITS_MPI] = PHASE_AWAITS_MPI,
                         [EVENT_WANTS_REPORT] = PHASE_STANDALONE,
                         [EVENT_ENTERS_MPI_INIT] = PHASE_IN_MPI_INIT,
                         [EVENT_END] = PHASE_ENDED_STANDALONE,
                         [EVENT_GIVE_UP] = PHASE_OFF,
                         [EVENT_FORK] = PHASE_OFF},
    [PHASE_AWAITS_MPI] = {[EVENT_WANTS_REPORT] = PHASE_STANDALONE,
                          [EVENT_ENTERS_MPI_INIT] = PHASE_IN_MPI_INIT,
                          [EVENT_END] = PHASE_ENDED_STANDALONE,
                          [EVENT_GIVE_UP] = PHASE_OFF,
                          [EVENT_FORK] = PHASE_FORKED},
    [PHASE_RUN_COMMAND] = {[EVENT_WANTS_REPORT] = PHASE_STANDALONE,
                           [EVENT_ENTERS_MPI_INIT] = PHASE_IN_MPI_INIT,
                           [EVENT_END] = PHASE_ENDED_STANDALONE,
                           [EVENT_GIVE_UP] = PHASE_OFF,
                           [EVENT_FORK] = PHASE_FORKED},
    [PHASE_STANDALONE] = {[EVENT_ENTERS_MPI_INIT] = PHASE_IN_MPI_INIT,
                          [EVENT_END] = PHASE_ENDED_STANDALONE,
                          [EVENT_FORK] = PHASE_OFF},
    [PHASE_IN_MPI_INIT] = {[EVENT_LEAVES_MPI_INIT] = PHASE_IN_MPI,
                           [EVENT_END] = PHASE_ENDED_MPI,
                           [EVENT_FORK] = PHASE_OFF},
    [PHASE_IN_MPI] = {[EVENT_END] = PHASE_ENDED_MPI, [EVENT_FORK] = PHASE_OFF},
    [PHASE_ENDED_STANDALONE] = {[EVENT_FORK] = PHASE_OFF},
    [PHASE_ENDED_MPI] = {[EVENT_FORK] = PHASE_OFF},
};

static _Atomic enum phase current;

enum phase phase_now(void)
{
    return current;
}

bool process_is_recording(void)
{
    enum phase phase = current;
    return phase >= PHASE_UNCLAIMED && phase <= PHASE_IN_MPI;
}

bool phase_accepts(enum phase_event event)
{
    return transitions[current][event];
}

bool phase_advance(enum phase_event event)
{
    enum phase phase = current;
    while (transitions[phase][event])
        if (atomic_compare_exchange_weak(&current, &phase, transitions[phase][event]))
            return true;
    return false;
}
