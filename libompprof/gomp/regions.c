/* Wraps the start of a region: libgomp is handed a body of ours, which runs the program's. */
#include "libompprof/gomp/wrapper.h"
#include "libompprof/model/region.h"
#include "libompprof/model/work.h"

static void start_body(struct team *team)
{
    struct recorder *self = recorder_enter_as(ROLE_OPENMP);
    if (!self)
        return;
    if (!region_is_starting(self))
        region_expect_join(self);
    uint32_t threads = (uint32_t)libgomp.get_num_threads();
    uint64_t now_ticks = clock_ticks();
    if (region_is_starting(self)) {
        region_start_body(self, threads, now_ticks);
    } else {
        if (UNLIKELY(!self->record->order))
            region_note_order(self, team, (uint32_t)libgomp.get_thread_num());
        region_join(self, team, threads, now_ticks);
    }
    if (team->combined_kind)
        work_begin(self, team->combined_kind, team->address, team->sections, now_ticks);
    recorder_leave(self);
}

static void run_body(void *argument)
{
    struct team *team = argument;
    start_body(team);
    body_at(team->address)(team->argument);
    RECORD(region_arrive(self, clock_ticks()));
}

/* Puts run_body() and the team in place of the body and its argument, unless it returns NULL. */
static struct team *open_region(word *body, word *argument, int combined_kind, word sections)
{
    struct team *team = NULL;
    RECORD(team = region_open(self, CONSTRUCT_PARALLEL, address_of_body(*body), clock_ticks()));
    if (!team)
        return NULL;
    team->argument = (void *)*argument;
    team->combined_kind = (uint8_t)combined_kind;
    team->sections = (uint32_t)sections;
    *body = (word)run_body;
    *argument = (word)team;
    return team;
}

static void close_region(void)
{
    RECORD(region_close(self, clock_ticks()));
}

/* libgomp runs the teams of a league one after another, on the thread that meets it. */
static void open_league(word body)
{
    RECORD({
        uint64_t now_ticks = clock_ticks();
        if (region_open(self, CONSTRUCT_TEAMS, address_of_body(body), now_ticks))
            region_start_body(self, 1, now_ticks);
    });
}

#define WRAP_COMBINED(call, kind, sections)                                                        \
    open_region(&w0, &w1, kind, sections);                                                         \
    call;                                                                                          \
    close_region()
#define WRAP_REGION(call) WRAP_COMBINED(call, 0, 0)
#define WRAP_REGION_LOOP(call) WRAP_COMBINED(call, CONSTRUCT_LOOP, 0)
#define WRAP_REGION_SECTIONS(call) WRAP_COMBINED(call, CONSTRUCT_SECTIONS, w3)

/* libgomp finds the list of task reductions in the first word of the argument. */
#define WRAP_REGION_REDUCTIONS(call)                                                               \
    struct team *team = open_region(&w0, &w1, 0, 0);                                               \
    if (team)                                                                                      \
        team->first_word = *(void **)team->argument;                                               \
    call;                                                                                          \
    close_region()

/* Code from GCC before 4.9 runs the first thread's body itself, between a start and an end. */
#define WRAP_START_COMBINED(call, kind, sections)                                                  \
    struct team *team = open_region(&w0, &w1, kind, sections);                                     \
    call;                                                                                          \
    if (team)                                                                                      \
    start_body(team)
#define WRAP_START(call) WRAP_START_COMBINED(call, 0, 0)
#define WRAP_START_LOOP(call) WRAP_START_COMBINED(call, CONSTRUCT_LOOP, 0)
#define WRAP_START_SECTIONS(call) WRAP_START_COMBINED(call, CONSTRUCT_SECTIONS, w3)
#define WRAP_REGION_END(call)                                                                      \
    RECORD(region_arrive(self, clock_ticks()));                                                    \
    call;                                                                                          \
    close_region()

#define WRAP_TEAMS(call)                                                                           \
    open_league(w0);                                                                               \
    call;                                                                                          \
    close_region()

GOMP_REGION_ENTRIES(DEFINE_WRAPPER)
