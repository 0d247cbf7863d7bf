#include "common/sources/heap/heap.h"

#include "common/base/hash.h"
#include "common/base/message.h"
#include "common/base/plugin.h"
#include "common/base/settings.h"
#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"
#include "common/core/code/code_map.h"
#include "common/core/code/owner.h"
#include "common/core/module.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "common/sources/heap/containers.h"
#include "common/sources/heap/rows.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LEAST_LIBRARY_BYTES = 256 << 10 };

static int inspect_module(struct dl_phdr_info *module, size_t size, void *open_block)
{
    (void)size;
    uint64_t bytes = 0;
    uintptr_t start = 0;
    for (size_t index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        if (segment->p_type == PT_LOAD && !start)
            start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            bytes += segment->p_memsz;
    }
    bool is_program = !module->dlpi_name[0];
    if (!is_program &&
        (bytes < LEAST_LIBRARY_BYTES || code_owner_of(module->dlpi_name) != OWNER_PROGRAM))
        return 0;
    struct static_data_record *record =
        state_file_add_record(open_block, RECORD_STATIC_DATA, sizeof *record, 0);
    if (record)
        *record = (struct static_data_record){module_place_of(start), bytes};
    return 0;
}

/* Notes the loaded modules whose global and static variables the report is to list. To note one
 * twice does no harm. The process must have started. */
static void static_data_record(void)
{
    dl_iterate_phdr(inspect_module, &(struct block *){NULL});
}

#define SOURCE "memory"
#define LIBRARY "libmpiprof-heap.so"

enum { BYTES_BETWEEN_IDLE_CHECKS = 1 << 20 };

enum mode { MODE_UNSEEN, MODE_DECIDING, MODE_OFF, MODE_TRACKING, MODE_FORKED };

atomic_size_t heap_exact_bytes;
FAST_THREAD_LOCAL size_t heap_bytes_to_sample;

static _Atomic enum mode mode;
static bool has_started;

static FAST_THREAD_LOCAL struct {
    volatile bool busy; /* our own allocations, and a signal handler's, pass unseen */
    uint64_t random;    /* 0 until the first interval is drawn */
    size_t rest_bytes;  /* of the interval, after its picked byte */
} self;

static void set_mode(enum mode next, size_t exact_bytes)
{
    heap_exact_bytes = exact_bytes;
    mode = next;
}

static COLD void decide(void)
{
    static char value[SETTING_VALUE_BYTES];
    if (!environ ||
        !atomic_compare_exchange_strong(&mode, &(enum mode){MODE_UNSEEN}, MODE_DECIDING))
        return;
    setting_read_early(SETTING_MEMORY, value);
    if (strcmp(value, "off") == 0) {
        set_mode(MODE_OFF, SIZE_MAX);
        return;
    }
    setting_read_early(SETTING_MEMORY_EXACT, value);
    modules_keep_private();
    accounts_open(strtoull(value, NULL, 10));
    set_mode(MODE_TRACKING, strtoull(value, NULL, 10));
}

static void draw_next_sample(size_t interval_bytes)
{
    self.random = hash_add(self.random, (uintptr_t)&self) | 1;
    size_t position = 1 + (self.random >> 1) % interval_bytes;
    heap_bytes_to_sample = self.rest_bytes + position;
    self.rest_bytes = interval_bytes - position;
}

/* The bytes that a small block stands for, which are mostly none. */
static size_t sample(size_t bytes, size_t interval_bytes)
{
    if (!self.random)
        draw_next_sample(interval_bytes);
    size_t weight = 0;
    for (; bytes >= heap_bytes_to_sample; weight += interval_bytes) {
        bytes -= heap_bytes_to_sample;
        draw_next_sample(interval_bytes);
    }
    heap_bytes_to_sample -= bytes;
    return weight;
}

struct allocation {
    void *address;
    size_t bytes, weight;
    struct registers registers;
};

static void track(void *argument)
{
    const struct allocation *allocation = argument;
    struct heap_origin origin;
    if (origin_find(&allocation->registers, &origin))
        accounts_add(allocation->address, &origin, allocation->bytes, allocation->weight);
}

static NOT_INLINE void track_from_here(void *address, size_t bytes, size_t weight)
{
    struct allocation allocation = {.address = address, .bytes = bytes, .weight = weight};
    registers_from_here(&allocation.registers);
    alternate_stack_run_quick(track, &allocation);
}

void heap_add(void *address, size_t bytes)
{
    if (!address || self.busy || (surroundings_depth && mode != MODE_UNSEEN))
        return;
    self.busy = true;
    int program_errno = errno;
    if (UNLIKELY(mode == MODE_UNSEEN))
        decide();
    if (mode == MODE_TRACKING && !surroundings_depth) {
        size_t exact_bytes = heap_exact_bytes;
        size_t weight = bytes >= exact_bytes ? bytes : sample(bytes, exact_bytes);
        if (weight)
            track_from_here(address, bytes, weight);
    } else if (heap_exact_bytes == SIZE_MAX) {
        heap_bytes_to_sample = BYTES_BETWEEN_IDLE_CHECKS;
    }
    errno = program_errno;
    self.busy = false;
}

struct heap_block heap_remove(void *address)
{
    if (self.busy || mode != MODE_TRACKING)
        return (struct heap_block){0};
    self.busy = true;
    struct heap_block block = accounts_remove(address);
    self.busy = false;
    return block;
}

void heap_put_back(void *address, struct heap_block block)
{
    if (!block.bytes)
        return;
    self.busy = true;
    accounts_put_back(address, block);
    self.busy = false;
}

void heap_detach_child(void)
{
    if (mode != MODE_TRACKING)
        return;
    set_mode(MODE_FORKED, SIZE_MAX);
    /* Another thread may have been inside them. After a start, the process sees to that. */
    if (!has_started) {
        modules_forget();
        code_map_forget();
    }
}

static void restart_in_child(void)
{
    origins_forget();
    containers_forget();
    accounts_open(setting_number(SETTING_MEMORY_EXACT));
    self.random = self.rest_bytes = heap_bytes_to_sample = 0;
    set_mode(MODE_TRACKING, setting_number(SETTING_MEMORY_EXACT));
}

static void warn_of_missing_library(void)
{
    char path[PATH_MAX];
    message_for_job(
        "MPIPROF_MEMORY is on, but malloc does not go through " LIBRARY
        ", so memory is not tracked. Use mpiprof run --memory, or put %s in LD_PRELOAD, "
        "before any allocator. An allocator inside the program cannot be tracked.",
        plugin_path(LIBRARY, path, sizeof path) ? path : LIBRARY);
    source_note(SOURCE, SOURCE_UNAVAILABLE, "malloc did not go through " LIBRARY);
}

static void open_heap(void)
{
    /* There may have been no allocation yet. */
    void *volatile probe = malloc(1);
    free(probe);
    if (mode == MODE_UNSEEN && setting_is(SETTING_MEMORY, "on"))
        warn_of_missing_library();
    if (mode == MODE_FORKED)
        restart_in_child();
    if (mode != MODE_TRACKING)
        return;
    has_started = true;
    modules_publish();
    accounts_publish();
    static_data_record();
    source_note(SOURCE, SOURCE_MEASURED, NULL);
}

static void end_run(void)
{
    if (mode != MODE_TRACKING)
        return;
    set_mode(MODE_OFF, SIZE_MAX);
    /* Again, for the libraries that were loaded since. */
    static_data_record();
    if (accounts_problem())
        source_note(SOURCE, SOURCE_TRUNCATED, accounts_problem());
}

static void change_accounts(void (*change)(void))
{
    self.busy = true;
    if (mode == MODE_TRACKING)
        change();
    self.busy = false;
}

static void start(void)
{
    change_accounts(accounts_start);
}

static void reset(void)
{
    change_accounts(accounts_reset);
}

const struct source heap_source = {
    .open = open_heap,
    .end_run = end_run,
    .start = start,
    .reset = reset,
};
