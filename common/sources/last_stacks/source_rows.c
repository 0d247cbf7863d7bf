/* The schema of last stacks, and the reader that picks each thread's from its snapshots. */
#include "common/profile/source_rows.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/last_stacks/rows.h"
#include "common/sources/samples/stacks.h"

#define ROW struct last_stack_row
DEFINE_SCHEMA_WITH(last_stacks, SCHEMA_SNAPSHOT, RANK_KEY, THREAD_KEY, STACK_KEY,
                   REQUIRED(activity, KEY), OPTIONAL(detail, KEY),
                   REQUIRED(is_old, KEY, UNIT(FLAG)), OPTIONAL(age_ns, MAX, UNIT(NS)),
                   OPTIONAL(folded, SUM, ROLE(FOLDED)));
#undef ROW

/* A thread that keeps calling MPI has always moved on since it was seen, but a stack this recent
 * still shows its loop. One that has not moved is seen again well within the second time. */
enum { RECENT_NS = NS_PER_S / 10, OVERDUE_NS = NS_PER_S };

#define NAME_OF(constant, name, words) name,
static const char *const activities[] = {LAST_ACTIVITIES(NAME_OF)};
static const char *const reasons[] = {NULL, SLEEP_REASONS(NAME_OF)};

static bool note_end(const struct unfinished_state *state)
{
    FOR_EACH_RECORD (snapshots_record, record, state, RECORD_SNAPSHOTS)
        record->end_ticks = state->end_ticks + state->process->halts.lost_ticks;
    return true;
}

/* A snapshot, as evidence of where its thread is at the end. */
struct evidence {
    const struct snapshot *snapshot; /* NULL if it is none */
    int64_t age_ns;
    bool has_moved;
};

static bool is_sound(const struct snapshot *snapshot)
{
    return snapshot->held_ticks && snapshot->frame_count <= SNAPSHOT_FRAMES &&
           snapshot->activity < LAST_ACTIVITY_COUNT && snapshot->reason < REASON_COUNT &&
           snapshot->checksum == snapshot_checksum(snapshot);
}

static bool has_stance(const struct thread_record *thread, enum stance stance)
{
    return thread->last_call.label.name[0] && thread->last_call.stance == stance;
}

/* Of a call that is too young to have been seen, the site is known. In the executable that is the
 * user's line, and says more than where the thread was before. In a library it says less. */
static bool site_says_more(const struct thread_record *thread, const struct snapshot *snapshot)
{
    return has_stance(thread, STANCE_INSIDE) && snapshot->position.call != thread->call &&
           (!snapshot->frame_count || snapshot->frames[snapshot->frame_count - 1].module ==
                                          thread->last_call.label.place.module);
}

static struct evidence weigh(const struct state_reader *reader, const struct thread_record *thread,
                             const struct snapshot *snapshot, uint64_t end_ticks)
{
    static const struct evidence none;
    struct thread_position now = thread_position_of(thread);
    if (!is_sound(snapshot) || snapshot->position.kernel_id != now.kernel_id)
        return none;
    bool has_moved = !positions_are_equal(snapshot->position, now);
    if (!has_moved && (position_fixes_stack(now) || activity_is_final(snapshot->activity)))
        return (struct evidence){snapshot, 0, false};
    if (reader->process->is_stopped)
        return none;
    uint64_t age_ticks = excess_u64(end_ticks, snapshot->held_ticks);
    struct evidence evidence = {snapshot, reader_ns(reader, age_ticks), has_moved};
    if (!has_moved)
        return evidence;
    if (snapshot->held_ticks == HELD_UNTIL_NOW || site_says_more(thread, snapshot))
        return none;
    /* Any moment of a polling loop shows that loop. */
    evidence.has_moved =
        !has_stance(thread, STANCE_POLLING) || age_ticks > thread->last_call.elapsed_ticks;
    return evidence.has_moved && evidence.age_ns > RECENT_NS ? none : evidence;
}

static bool is_better(struct evidence a, struct evidence b)
{
    if (!a.snapshot || !b.snapshot)
        return a.snapshot;
    if (a.has_moved != b.has_moved)
        return b.has_moved;
    /* The polls of a loop are what its ranks have in common. */
    bool a_is_in_mpi = a.snapshot->activity == LAST_MPI;
    if (!a.has_moved && a_is_in_mpi != (b.snapshot->activity == LAST_MPI) &&
        (a_is_in_mpi ? a : b).age_ns <= RECENT_NS)
        return a_is_in_mpi;
    return a.age_ns != b.age_ns ? a.age_ns < b.age_ns
                                : a.snapshot->held_ticks > b.snapshot->held_ticks;
}

static int64_t add_frame(struct state_reader *reader, int64_t caller, struct place place)
{
    struct stack_row row = {.caller = caller};
    reader_resolve(reader, place, &row.module, &row.offset);
    row.stack = (int64_t)stack_id(caller == UNKNOWN ? NO_STACK : (uint64_t)caller,
                                  row.module ? hash_bytes(row.module, strlen(row.module)) : 0,
                                  row.module ? place.offset : 0);
    profile_add(reader->profile, ROWS_STACKS, &row);
    return row.stack;
}

/* A live state is not read at one instant, so the frame may be missing. */
static int64_t find_opener(const struct state_reader *reader, uint64_t stack)
{
    if (stack != NO_STACK)
        FOR_EACH_RECORD (frame_record, frame, reader, RECORD_FRAME)
            if (frame->stack == stack)
                return (int64_t)stack;
    return UNKNOWN;
}

/* Leaves out so many of the innermost frames. */
static int64_t add_stack(struct state_reader *reader, const struct snapshot *snapshot, size_t inner)
{
    if (!snapshot->frame_count)
        return UNKNOWN;
    int64_t stack = find_opener(reader, snapshot->opened_by);
    if (!snapshot->is_complete)
        stack = add_frame(reader, stack, (struct place){0});
    for (size_t index = snapshot->frame_count; index-- > inner;)
        stack = add_frame(reader, stack, snapshot->frames[index]);
    return stack;
}

/* For a thread that has no snapshot, or has not moved since. */
static enum last_activity present_activity(const struct state_reader *reader,
                                           const struct thread_record *thread,
                                           const struct snapshot *snapshot)
{
    /* A call that began while the profile was stopped has no stance. */
    if (has_stance(thread, STANCE_INSIDE) ||
        (snapshot && position_fixes_stack(snapshot->position) &&
         !has_stance(thread, STANCE_POLLING)))
        return LAST_MPI;
    if (snapshot && activity_is_final(snapshot->activity))
        return snapshot->activity;
    if (has_stance(thread, STANCE_POLLING))
        return LAST_POLLING;
    if (reader->process->is_stopped)
        return LAST_STOPPED;
    if (!snapshot) {
        enum last_activity by_ledger = activity_in_state((int)thread->ledger.state);
        return by_ledger == LAST_COMPUTE || by_ledger == LAST_MPI ? LAST_UNKNOWN : by_ledger;
    }
    /* It was seen in a query. */
    return snapshot->activity == LAST_MPI ? LAST_COMPUTE : snapshot->activity;
}

/* libomp says that a worker has left a region only when the next one starts. */
static bool is_idle(const struct thread_record *thread, const struct snapshot *snapshot)
{
    return thread->ledger.state == THREAD_IDLE ||
           (snapshot && snapshot->activity == LAST_OPENMP && !snapshot->frame_count);
}

/* The site of a call from Python is the script's line, above the frames of its binding. */
static size_t count_frames_below(const struct snapshot *snapshot, struct place site)
{
    for (size_t index = 0; site.module && index < snapshot->frame_count; index++)
        if (snapshot->frames[index].module == site.module &&
            snapshot->frames[index].offset == site.offset)
            return index;
    return 0;
}

static void read_last_stack(struct state_reader *reader, const struct thread_record *thread,
                            struct evidence best)
{
    const struct snapshot *snapshot = best.snapshot;
    enum last_activity activity = is_idle(thread, snapshot) ? LAST_IDLE
                                  : best.has_moved          ? snapshot->activity
                                                   : present_activity(reader, thread, snapshot);
    struct last_stack_row row = {reader->process->rank,
                                 reader_thread_number(reader, thread->number), UNKNOWN,
                                 activities[activity], .age_ns = UNKNOWN};
    bool is_in_mpi = activity == LAST_MPI || activity == LAST_POLLING;
    if (is_in_mpi &&
        (!best.has_moved || snapshot->position.call == (thread->call & ~CALL_HAS_RETURNED)))
        row.detail = known_text(thread->last_call.label.name);
    if (snapshot && activity != LAST_IDLE) {
        size_t inner = row.detail ? count_frames_below(snapshot, thread->last_call.label.place) : 0;
        row.stack = add_stack(reader, snapshot, inner);
        row.detail = activity == LAST_BLOCKED ? reasons[snapshot->reason] : row.detail;
        row.is_old = best.has_moved || best.age_ns >= OVERDUE_NS;
        row.age_ns = best.age_ns;
    } else if (is_in_mpi) {
        int64_t gap = add_frame(reader, UNKNOWN, (struct place){0});
        row.stack = add_frame(reader, gap, thread->last_call.label.place);
        row.age_ns = 0;
    }
    profile_add(reader->profile, ROWS_LAST_STACKS, &row);
}

static void read_last_stacks(struct state_reader *reader)
{
    if (strcmp(reader->process->end, END_INCOMPLETE) != 0)
        return;
    FOR_EACH_RECORD (thread_record, thread, reader, RECORD_THREAD) {
        struct evidence best = {0};
        FOR_EACH_RECORD (snapshots_record, record, reader, RECORD_SNAPSHOTS)
            for (size_t index = 0;
                 (*record_in)->thread == thread->number && index < COUNT_OF(record->snapshots);
                 index++) {
                struct evidence next =
                    weigh(reader, thread, &record->snapshots[index], record->end_ticks);
                best = is_better(next, best) ? next : best;
            }
        if (thread->ledger.state != THREAD_ABSENT)
            read_last_stack(reader, thread, best);
    }
}

static const char *first_fault(const struct profile *profile)
{
    FOR_EACH_ROW (last_stack_row, last, profile, ROWS_LAST_STACKS)
        if (last->stack != UNKNOWN && !stack_find(profile, last->stack))
            return "a thread's last stack is not listed";
    return NULL;
}

const struct source_rows last_stacks_rows = {
    .records = {{RECORD_SNAPSHOTS, sizeof(struct snapshots_record), NULL}},
    .finish_reader = read_last_stacks,
    .end_run = note_end,
    .check = first_fault,
};
