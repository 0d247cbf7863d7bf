#include "common/sources/timeline/states.h"

/* As the rows will have them. */
static void measure(const struct thread_record *thread, const uint64_t totals[THREAD_STATE_COUNT],
                    uint64_t ticks[THREAD_STATE_COUNT])
{
    for (int state = 0; state < THREAD_STATE_COUNT; state++)
        ticks[state] = excess_u64(totals[state], thread->at_run_start_ticks[state]);
    states_make_exclusive(ticks);
    uint32_t role = __atomic_load_n(&thread->role, __ATOMIC_RELAXED);
    if (role != ROLE_HELPER && role != ROLE_OTHER)
        return;
    enum thread_state unmeasured = role == ROLE_HELPER ? THREAD_IDLE : THREAD_BLOCKED;
    ticks[THREAD_ABSENT] += ticks[unmeasured];
    ticks[unmeasured] = 0;
}

/* Estimates and checks move time out of useful work, so that is the last to be taken for the state
 * which got it. It is THREAD_STATE_COUNT if none has gained. */
static int likely_receiver(const uint64_t gains[THREAD_STATE_COUNT])
{
    _Static_assert(THREAD_USEFUL == 0, "the others follow it");
    int most = THREAD_USEFUL + 1;
    for (int state = most; state < THREAD_STATE_COUNT; state++)
        most = gains[state] > gains[most] ? state : most;
    if (gains[most])
        return most;
    return gains[THREAD_USEFUL] ? THREAD_USEFUL : THREAD_STATE_COUNT;
}

static void move_back(struct bins *bins, enum thread_group group, int state, uint64_t at_ticks,
                      uint64_t ticks, uint64_t gains[THREAD_STATE_COUNT])
{
    for (int to; ticks && (to = likely_receiver(gains)) < THREAD_STATE_COUNT;) {
        uint64_t wanted_ticks = min_u64(ticks, gains[to]);
        uint64_t moved_ticks = bins_take_back(bins, series_of_state(group, state),
                                              series_of_state(group, to), &at_ticks, wanted_ticks);
        gains[to] -= moved_ticks;
        ticks = moved_ticks < wanted_ticks ? 0 : ticks - moved_ticks;
    }
}

void states_add(struct bins *bins, const struct thread_record *thread, struct binned_states *binned,
                const uint64_t totals[THREAD_STATE_COUNT], uint64_t now_ticks)
{
    uint64_t start_ticks = max_u64(thread->origin_ticks, bins->process->run_start_ticks);
    uint64_t from_ticks = max_u64(binned->until_ticks, start_ticks);
    struct stretch stretch = {from_ticks, max_u64(now_ticks, from_ticks)};
    enum thread_group group = group_of(thread);
    uint64_t ticks[THREAD_STATE_COUNT], gains[THREAD_STATE_COUNT];
    measure(thread, totals, ticks);
    for (int state = 0; state < THREAD_STATE_COUNT; state++)
        gains[state] = excess_u64(ticks[state], binned->ticks[state]);

    bins_reach(bins, stretch.to_ticks);
    bins_add(bins, series_of_thread(thread->number), stretch, gains[THREAD_USEFUL]);
    if (ticks[THREAD_USEFUL] < binned->ticks[THREAD_USEFUL])
        bins_take_back(bins, series_of_thread(thread->number), SERIES_COUNT,
                       &(uint64_t){from_ticks},
                       binned->ticks[THREAD_USEFUL] - ticks[THREAD_USEFUL]);
    for (int state = 0; state < THREAD_STATE_COUNT; state++)
        move_back(bins, group, state, from_ticks, excess_u64(binned->ticks[state], ticks[state]),
                  gains);
    for (int state = 0; state < THREAD_STATE_COUNT; state++) {
        bins_add(bins, series_of_state(group, state), stretch, gains[state]);
        binned->ticks[state] = ticks[state];
    }
    __atomic_store_n(&binned->until_ticks, stretch.to_ticks, __ATOMIC_RELAXED);
}
