/* The files of a trace. STEM.trace/RANK.events has a header, then slots that hold one block each,
 * then the tail: the blocks that were still in the state at the end, each only as long as it needs.
 * Each slot's block has as many bytes before it as the header takes, and ends with a page. The
 * kernel takes whole pages at little over half the cost.
 *
 * The first half of the slots keep the run's beginning, and the others are a ring of its latest
 * blocks. So blocks lie in any order, and each can be read without those before it. */
#ifndef MPIPROF_SOURCES_TRACE_FORMAT_H
#define MPIPROF_SOURCES_TRACE_FORMAT_H

#include "common/base/clock.h"

#include <stddef.h>

#define TRACE_MAGIC_STEM "mpiprof trace "
#define TRACE_MAGIC TRACE_MAGIC_STEM "1"

/* Ticks are real ones: they go on while the profile is stopped. */
struct trace_clock {
    uint64_t zero_ticks; /* on the job's axis */
    uint64_t span_ticks, span_ns;
};

struct trace_header {
    char magic[16];
    uint64_t checksum; /* of what follows */
    uint64_t fingerprint;
    int64_t rank;
    uint64_t file_bytes;
    uint64_t slot_count;
    uint64_t torn_slot, torn_count; /* were being written when the process died */
    struct trace_clock clock;
    uint64_t start_ticks, end_ticks; /* the first and the last that was seen of the process */
};

enum trace_content {
    CONTENT_EVENTS,
    CONTENT_SAMPLES, /* apart from the events, as a signal handler writes them */
    CONTENT_GROUP,   /* a struct trace_group */
    CONTENT_PATH,    /* that of the file whose number is the block's `sequence` */
};

enum { TRACE_SLOT_BYTES = 4096, TRACE_BLOCK_WORDS = 491, TRACE_CONTEXT_FRAMES = 16 };

struct trace_block {
    uint64_t checksum; /* of what follows, as far as it is used */
    uint32_t thread;
    uint16_t content;
    uint16_t word_count;
    uint32_t epoch; /* a reset begins a new one */
    uint32_t depth; /* of the events that were open as it began */
    uint64_t sequence;
    uint64_t events_before; /* in the earlier blocks of its thread and content */
    uint64_t events;
    uint64_t full_ticks; /* when it became full, or 0 */
    uint64_t words[TRACE_BLOCK_WORDS];
};

enum { TRACE_BLOCK_HEAD_BYTES = offsetof(struct trace_block, words) };
_Static_assert(sizeof(struct trace_header) + sizeof(struct trace_block) == TRACE_SLOT_BYTES,
               "a slot is a page");

/* A rank's part in a communicator. */
struct trace_group {
    uint64_t communicator;
    int32_t rank, size;  /* in its own group */
    int32_t remote_size; /* 0 unless it is an intercommunicator */
    int32_t is_second;   /* of an intercommunicator's groups */
    char name[64];
};

/* A block's words hold records. The low bits of each one's first word are its type. Above them are
 * the low bits of its ticks, except in an operation. */
enum trace_record_type {
    TYPE_ENTER = 1, /* then a site word */
    TYPE_CONTEXT,   /* the same, for the outermost events that were open as the block began */
    TYPE_LEAVE,
    TYPE_POLLS,  /* leaves a run of polls that found nothing; then their number */
    TYPE_SAMPLE, /* then the stack, and the nanoseconds that it stands for */
    TYPE_OPERATION,
    TYPE_SHORT_OPERATION, /* its fields after the first are two to a word, the earlier one low */
};

enum { TYPE_BITS = 4, TYPE_MASK = (1 << TYPE_BITS) - 1 };
#define TRACE_TICKS_MASK (UINT64_MAX >> TYPE_BITS)

/* The numbers of sites and communicators have 53 bits, and lie above this many others. */
enum { NUMBER_SHIFT = 11 };

/* The low bits of a site word. */
enum {
    SITE_STATE_MASK = 15,
    SITE_COUNTS = 16,         /* the profile counts it as a call */
    SITE_COUNTS_RESUMED = 32, /* even if it began before a start or a reset */
};

/* Operations follow the LEAVE of their call. */
enum trace_operation {
    OPERATION_SEND,
    OPERATION_POST,
    OPERATION_COLLECTIVE,
    OPERATION_TRANSFER,
    OPERATION_FILE, /* a file's number takes the communicator's place */
    OPERATION_PROBE,
    OPERATION_RECEIVE,
    OPERATION_COMPLETE,
    OPERATION_CANCELLED,
    OPERATION_FREED,
    /* These follow its ENTER instead, and are taken back when it returns. */
    OPERATION_SENDING,
    OPERATION_RECEIVING,
    OPERATION_COUNT
};

/* An operation's first word has its type, its kind, how many fields follow, and its communicator.
 * Fields that are left off are 0. */
enum { OPERATION_KIND_MASK = 15, OPERATION_LENGTH_SHIFT = 8, OPERATION_LENGTH_MASK = 7 };
enum operation_field {
    FIELD_PEER_AND_TAG, /* of a collective: its root, and its number of members */
    FIELD_BYTES,        /* of a collective or transfer: those sent or written */
    FIELD_REQUEST,
    FIELD_BYTES_RECEIVED,
    FIELD_INSTANCE,
    FIELD_COUNT
};

/* A peer is a world rank, or one of these. The last and those below it stand for ranks 0 and up of
 * the communicator, where its members were not at hand. */
enum { TRACE_UNKNOWN_PEER = -1, TRACE_ANY_PEER = -2, TRACE_NO_PEER = -3, PEER_FIRST_MEMBER = -4 };
enum { TRACE_ANY_TAG = -1 };

static inline uint64_t trace_pair(int32_t low, int32_t high)
{
    return (uint32_t)low | (uint64_t)(uint32_t)high << 32;
}

/* Fletcher's, over the words after the first. The size is a multiple of a word's. */
static inline uint64_t trace_checksum(const void *start, size_t bytes)
{
    typedef uint64_t __attribute__((may_alias)) any_word;
    const any_word *first = start;
    uint64_t sum = 1, sum_of_sums = 0;
#pragma GCC unroll 8
    for (size_t index = 1; index < bytes / sizeof *first; index++)
        sum_of_sums += sum += first[index];
    return sum ^ (sum_of_sums << 32 | sum_of_sums >> 32);
}

static inline size_t trace_block_bytes(const struct trace_block *block)
{
    return TRACE_BLOCK_HEAD_BYTES + block->word_count * sizeof *block->words;
}

static inline uint64_t trace_block_checksum(const struct trace_block *block)
{
    return trace_checksum(block, trace_block_bytes(block));
}

static inline uint64_t trace_header_checksum(const struct trace_header *header)
{
    size_t skipped = offsetof(struct trace_header, checksum);
    return trace_checksum((const char *)header + skipped, sizeof *header - skipped);
}

static inline uint64_t trace_slot_offset(uint64_t slot)
{
    return sizeof(struct trace_header) + slot * TRACE_SLOT_BYTES;
}

/* On the job's axis. Takes whole ticks, or those of a record. */
static inline int64_t trace_clock_ns(const struct trace_clock *clock, uint64_t ticks)
{
    const uint64_t furthest_ns = INT64_MAX / 4;
    uint64_t after = (ticks - clock->zero_ticks) & TRACE_TICKS_MASK;
    uint64_t before = (clock->zero_ticks - ticks) & TRACE_TICKS_MASK;
    uint64_t ns =
        (uint64_t)clock_ticks_to_ns(min_u64(after, before), (struct clock_mark){0},
                                    (struct clock_mark){clock->span_ticks, clock->span_ns});
    ns = min_u64(ns, furthest_ns);
    return after <= before ? (int64_t)ns : -(int64_t)ns;
}

#endif
