#include "common/core/state_file.h"

#include "common/base/descriptor_turns.h"
#include "common/base/descriptors.h"
#include "common/base/kernel_memory.h"
#include "common/base/memory.h"
#include "common/base/message.h"
#include "common/base/state_folder.h"
#include "common/base/surroundings.h"
#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/profile/state/state.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A segment is an eighth as large as all before it, within these bounds. */
enum {
    SEGMENT_PART = 8,
    LEAST_SEGMENT_BLOCKS = 16,
    MOST_SEGMENT_BLOCKS = STATE_GROWTH_BYTES / STATE_BLOCK_BYTES,
    MOST_SEGMENTS = 4096
};

struct segment {
    struct block *blocks;
    size_t block_count;
};

static struct {
    pthread_mutex_t lock;
    char path[PATH_MAX];
    bool file_can_grow;
    bool detached;
    size_t blocks_used;
    size_t blocks_mapped;
    size_t segment_count;
    struct segment segments[MOST_SEGMENTS];
} state;

/* The file while it has no name. Only a descriptor can give it one. */
static struct {
    char link[32]; /* in /proc, since our own threads have other descriptors; "" if there is none */
    int descriptor;
    struct stat status;
} hidden;

static void warn_of_file(const char *path)
{
    message_for_job("cannot keep counters in %s (%s); they are held in memory, and will be lost if "
                    "the job dies. Set MPIPROF_STATE_DIR to a writable local folder.",
                    path, strerror(errno));
}

static bool create_file(const char *folder)
{
    char absolute[PATH_MAX];
    if (!realpath(folder, absolute))
        return false;
    text_append(state.path, sizeof state.path, "%s/%d-XXXXXX" STATE_FILE_ENDING, absolute,
                (int)getpid());
    int file = mkostemps(state.path, (int)strlen(STATE_FILE_ENDING), O_CLOEXEC);
    return file >= 0 && close(file) == 0;
}

void state_file_open(const char *folder)
{
    char chosen[PATH_MAX];
    pthread_mutex_init(&state.lock, NULL);
    state.file_can_grow = state_folder_make(folder, chosen) && create_file(chosen);
    if (!state.file_can_grow) {
        warn_of_file(chosen);
        state.path[0] = '\0';
    }
}

void state_file_hide(void)
{
    if (!state.path[0])
        return;
    char folder[PATH_MAX];
    text_copy(folder, (size_t)(text_base_name(state.path) - state.path) + 1, state.path);
    int file = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return;
    hidden.descriptor = descriptor_copy_high(file);
    close(file);
    if (hidden.descriptor < 0)
        return;
    text_append(hidden.link, sizeof hidden.link, "/proc/self/fd/%d", hidden.descriptor);
    if (stat(hidden.link, &hidden.status) == 0 && unlink(state.path) == 0)
        return;
    close(hidden.descriptor);
    hidden.link[0] = '\0';
}

/* The program may have closed the descriptor, and been given its number. */
static bool can_reach_hidden_file(void)
{
    struct stat status;
    return hidden.link[0] && stat(hidden.link, &status) == 0 &&
           status.st_dev == hidden.status.st_dev && status.st_ino == hidden.status.st_ino;
}

static void close_hidden_file(void)
{
    if (can_reach_hidden_file())
        close(hidden.descriptor);
    hidden.link[0] = '\0';
}

/* The last resort, as what another thread stores in the meantime is lost. */
static bool move_to_named_file(void)
{
    int file = open(state.path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool has_moved = file >= 0;
    off_t offset = 0;
    for (size_t index = 0; has_moved && index < state.segment_count; index++) {
        void *blocks = state.segments[index].blocks;
        size_t bytes = state.segments[index].block_count * STATE_BLOCK_BYTES;
        has_moved = pwrite(file, blocks, bytes, offset) == (ssize_t)bytes &&
                    kernel_mmap(blocks, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
                                offset) != MAP_FAILED;
        offset += (off_t)bytes;
    }
    if (file >= 0)
        close(file);
    return has_moved;
}

static void unlink_file(void)
{
    close_hidden_file();
    if (state.path[0])
        unlink(state.path);
    state.path[0] = '\0';
    state.file_can_grow = false;
}

static void name_hidden_file(void)
{
    if ((!can_reach_hidden_file() ||
         linkat(AT_FDCWD, hidden.link, AT_FDCWD, state.path, AT_SYMLINK_FOLLOW) != 0) &&
        !move_to_named_file()) {
        warn_of_file(state.path);
        unlink_file();
    }
    close_hidden_file();
}

void state_file_reveal(void)
{
    pthread_mutex_lock(&state.lock);
    if (hidden.link[0])
        name_hidden_file();
    pthread_mutex_unlock(&state.lock);
}

/* The file is opened anew each time, because the program may close any descriptor. Its space is
 * reserved first: a store to a hole on a full disk would raise SIGBUS. A sample may have
 * interrupted the handler of a cancellation, which open() and close() would wait for. */
static void *map_from_file(size_t bytes)
{
    DESCRIPTOR_TURN(wait);
    int file = (int)syscall(SYS_openat, AT_FDCWD, hidden.link[0] ? hidden.link : state.path,
                            O_RDWR | O_CLOEXEC | (hidden.link[0] ? 0 : O_NOFOLLOW));
    if (file < 0)
        return NULL;
    off_t offset = (off_t)(state.blocks_mapped * STATE_BLOCK_BYTES);
    void *memory = MAP_FAILED;
    do
        errno = posix_fallocate(file, offset, (off_t)bytes);
    while (errno == EINTR);
    if (errno == 0)
        memory = kernel_mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
    syscall(SYS_close, file);
    return memory == MAP_FAILED ? NULL : memory;
}

/* The first record is the process's. */
static struct process_record *file_header(void)
{
    return (struct process_record *)state.segments[0].blocks->records;
}

static void give_up_on_file(void)
{
    warn_of_file(state.path);
    if (state.segment_count)
        file_header()->outgrew_file = true;
    else
        unlink_file();
}

static bool add_segment(void)
{
    if (state.segment_count == MOST_SEGMENTS)
        return false;
    if (hidden.link[0] && !can_reach_hidden_file())
        name_hidden_file();
    size_t blocks = min_u64(max_u64(state.blocks_mapped / SEGMENT_PART, LEAST_SEGMENT_BLOCKS),
                            MOST_SEGMENT_BLOCKS);
    void *memory = state.file_can_grow ? map_from_file(blocks * STATE_BLOCK_BYTES) : NULL;
    if (!memory) {
        if (state.file_can_grow)
            give_up_on_file();
        state.file_can_grow = false;
        memory = memory_map(blocks * STATE_BLOCK_BYTES);
    }
    if (!memory)
        return false;
    state.segments[state.segment_count] = (struct segment){memory, blocks};
    /* A fork on another thread reads the segments without the lock. */
    __atomic_store_n(&state.segment_count, state.segment_count + 1, __ATOMIC_RELEASE);
    state.blocks_mapped += blocks;
    if (state.file_can_grow)
        file_header()->file_bytes = state.blocks_mapped * STATE_BLOCK_BYTES;
    return true;
}

/* Sets the pointer to a new block, or to NULL. */
static void take_block(void *pointer)
{
    struct block *block = NULL;
    pthread_mutex_lock(&state.lock);
    if (state.blocks_used < state.blocks_mapped || add_segment()) {
        const struct segment *last = &state.segments[state.segment_count - 1];
        block = last->blocks + last->block_count - (state.blocks_mapped - state.blocks_used);
        __atomic_store_n(&state.blocks_used, state.blocks_used + 1, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&state.lock);
    *(struct block **)pointer = block;
}

static struct block *add_block(enum record_kind kind, size_t record_bytes, uint32_t thread)
{
    struct block *block = NULL;
    if (!state.detached)
        alternate_stack_run(take_block, &block);
    if (block) {
        block->thread = thread;
        block->record_bytes = (uint32_t)record_bytes;
        __atomic_store_n(&block->kind, kind, __ATOMIC_RELEASE);
    }
    return block;
}

void *state_file_add_record(struct block **block, enum record_kind kind, size_t record_bytes,
                            uint32_t thread)
{
    if (!*block || ((*block)->record_count + 1) * record_bytes > sizeof((*block)->records))
        *block = add_block(kind, record_bytes, thread);
    if (!*block)
        return NULL;
    /* The timeline reads the count from other threads. */
    size_t index = __atomic_fetch_add(&(*block)->record_count, 1, __ATOMIC_RELAXED);
    return (*block)->records + index * record_bytes;
}

/* A signal handler may add blocks, so the lock is never held around other work. */
static size_t count_blocks(void)
{
    struct surroundings saved;
    surroundings_hold(&saved);
    pthread_mutex_lock(&state.lock);
    size_t used = state.blocks_used;
    pthread_mutex_unlock(&state.lock);
    surroundings_restore(&saved);
    return used;
}

static struct block *block_at(size_t index)
{
    const struct segment *segment = state.segments;
    for (; index >= segment->block_count; segment++)
        index -= segment->block_count;
    return &segment->blocks[index];
}

bool state_file_read(struct profile *profile)
{
    size_t count = count_blocks();
    const struct block **blocks = calloc(count, sizeof *blocks);
    for (size_t index = 0; blocks && index < count; index++)
        blocks[index] = block_at(index);
    bool read = profile_add_state(profile, blocks, blocks ? count : 0);
    free(blocks);
    return read;
}

void state_file_visit(enum record_kind kind, void (*visit)(void *record))
{
    for (size_t index = 0, count = count_blocks(); index < count; index++) {
        struct block *block = block_at(index);
        bool is_wanted = __atomic_load_n(&block->kind, __ATOMIC_ACQUIRE) == kind;
        for (size_t number = 0;
             is_wanted && number < __atomic_load_n(&block->record_count, __ATOMIC_RELAXED);
             number++)
            visit(block->records + number * block->record_bytes);
    }
}

void state_file_visit_blocks(void (*visit)(struct block *block, void *argument), void *argument)
{
    size_t left = __atomic_load_n(&state.blocks_used, __ATOMIC_ACQUIRE);
    for (const struct segment *segment = state.segments; left > 0; segment++)
        for (size_t index = 0; index < segment->block_count && left > 0; index++, left--)
            visit(&segment->blocks[index], argument);
}

void *state_file_copy(size_t *bytes)
{
    *bytes = count_blocks() * STATE_BLOCK_BYTES;
    char *copy = malloc(*bytes);
    for (size_t offset = 0; copy && offset < *bytes; offset += STATE_BLOCK_BYTES)
        memcpy(copy + offset, block_at(offset / STATE_BLOCK_BYTES), STATE_BLOCK_BYTES);
    return copy;
}

const char *state_file_path(void)
{
    return state.path;
}

void state_file_remove(void)
{
    struct surroundings saved;
    surroundings_hold(&saved);
    pthread_mutex_lock(&state.lock);
    unlink_file();
    pthread_mutex_unlock(&state.lock);
    surroundings_restore(&saved);
}

void state_file_detach(void)
{
    state.detached = true;
    close_hidden_file();
    state.path[0] = '\0';
    for (size_t index = 0; index < state.segment_count; index++) {
        const struct segment *segment = &state.segments[index];
        size_t bytes = segment->block_count * STATE_BLOCK_BYTES;
        void *copy = memory_map(bytes);
        if (copy) {
            memcpy(copy, segment->blocks, bytes);
            kernel_mremap(copy, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, segment->blocks);
        }
    }
}

void state_file_forget(void)
{
    state.detached = false;
    state.blocks_used = state.blocks_mapped = state.segment_count = 0;
}
