/* Which snapshot, if any, the reader of an unfinished state takes for a thread's stack. */
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/profile/state/state.h"
#include "common/sources/last_stacks/rows.h"
#include "common/sources/samples/stacks.h"
#include "tests/unit/unit.h"

/* A tick is a nanosecond. */
#define MS(count) ((count)*UINT64_C(1000000))

enum { END_MS = 5000, SITE = 0x1000, SITE_OFFSET = 99 };

static struct block blocks[4];
static struct process_record *process;
static struct thread_record *thread;
static struct snapshots_record *record;

static void *add_record(size_t index, enum record_kind kind, size_t bytes)
{
    blocks[index] = (struct block){kind, 0, (uint32_t)bytes, 1, {0}};
    return blocks[index].records;
}

static void begin_state(void)
{
    process = add_record(0, RECORD_PROCESS, sizeof *process);
    *process = (struct process_record){STATE_MAGIC, .ranks = 1, .last_mark = {1000, 1000},
                                       .end = END_INCOMPLETE};
    struct module_record *module = add_record(1, RECORD_MODULE, sizeof *module);
    *module = (struct module_record){1, "ab12", "/bin/solver"};
    thread = add_record(2, RECORD_THREAD, sizeof *thread);
    record = add_record(3, RECORD_SNAPSHOTS, sizeof *record);
    record->end_ticks = MS(END_MS);
}

static void enter_call(void)
{
    thread->call = SITE;
    thread->ledger.state = THREAD_MPI;
    thread->last_call = (struct last_call){{"MPI_Recv", {SITE_OFFSET, 1}}, STANCE_INSIDE, 1};
}

static void leave_call(void)
{
    thread->call |= CALL_HAS_RETURNED;
    thread->returned_ticks++;
    thread->ledger.state = THREAD_USEFUL;
    thread->last_call.stance = STANCE_AFTER;
}

static void take(int slot, uint64_t offset, uint64_t age_ms)
{
    struct snapshot *snapshot = &record->snapshots[slot];
    *snapshot = (struct snapshot){.held_ticks = MS(END_MS - age_ms),
                                  .position = thread_position_of(thread),
                                  .activity = thread->ledger.state ? LAST_MPI : LAST_COMPUTE,
                                  .is_complete = true,
                                  .frame_count = 1,
                                  .frames = {{offset, 1}}};
    snapshot->checksum = snapshot_checksum(snapshot);
}

/* `offset` is that of the innermost frame. */
static bool reads(int64_t offset, int64_t age_ms, bool is_old)
{
    const struct block *list[] = {blocks, blocks + 1, blocks + 2, blocks + 3};
    struct profile profile;
    profile_init(&profile);
    profile_add_state(&profile, list, COUNT_OF(list));
    profile_normalize(&profile);
    const struct last_stack_row *row = profile.sets[ROWS_LAST_STACKS].rows;
    const struct stack_row *stack = row ? stack_find(&profile, row->stack) : NULL;
    bool is_so = row && (stack ? stack->offset : UNKNOWN) == offset && row->is_old == is_old &&
                 row->age_ns == (age_ms == UNKNOWN ? UNKNOWN : (int64_t)MS(age_ms));
    profile_release(&profile);
    return is_so;
}

TEST(a_half_written_snapshot_gives_way_to_the_one_before)
{
    begin_state();
    take(0, 10, 8);
    take(1, 20, 4);
    CU_ASSERT(reads(20, 4, false));
    record->snapshots[1].frames[0].offset = 30;
    CU_ASSERT(reads(10, 8, false));
    record->snapshots[0].frame_count = UINT16_MAX;
    CU_ASSERT(reads(UNKNOWN, UNKNOWN, false));
}

TEST(a_stack_holds_for_as_long_as_its_call_and_not_for_the_next_from_that_site)
{
    begin_state();
    enter_call();
    take(0, 10, 4000);
    CU_ASSERT(reads(10, 0, false));
    take(0, 10, 1);
    leave_call();
    enter_call();
    CU_ASSERT(reads(10, 1, true));
    record->end_ticks += MS(200);
    CU_ASSERT(reads(SITE_OFFSET, 0, false));
}

TEST(a_stack_that_may_have_passed_has_its_age_or_is_dropped)
{
    begin_state();
    take(0, 10, 2000);
    CU_ASSERT(reads(10, 2000, true));
    take(1, 20, 3);
    enter_call();
    leave_call();
    CU_ASSERT(reads(20, 3, true));
    record->snapshots[1].held_ticks = 0;
    CU_ASSERT(reads(UNKNOWN, UNKNOWN, false));
}

TEST(a_new_call_shows_its_own_line_unless_that_is_in_a_library)
{
    begin_state();
    take(0, 10, 1);
    enter_call();
    CU_ASSERT(reads(SITE_OFFSET, 0, false));
    thread->last_call.label.place.module = 2;
    CU_ASSERT(reads(10, 1, true));
}

TEST(a_stack_from_before_a_stop_is_dropped)
{
    begin_state();
    take(0, 10, 1);
    process->is_stopped = true;
    CU_ASSERT(reads(UNKNOWN, UNKNOWN, false));
}
