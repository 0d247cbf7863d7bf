/* Hashes that are the same in every process and every release, since profiles hold some. */
#ifndef MPIPROF_BASE_HASH_H
#define MPIPROF_BASE_HASH_H

#include <stdint.h>
#include <string.h>

/* The hash of a sequence, from that of the sequence without its last word. */
static inline uint64_t hash_add(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0xbf58476d1ce4e5b9) + 1;
    hash = (hash ^ hash >> 31) * UINT64_C(0x94d049bb133111eb);
    return hash ^ hash >> 29;
}

/* Of as many whole words as the bytes hold, which need not be aligned. */
static inline uint64_t hash_words(const void *bytes, size_t count)
{
    uint64_t hash = 0, word;
    for (size_t at = 0; at + sizeof word <= count; at += sizeof word) {
        memcpy(&word, (const char *)bytes + at, sizeof word);
        hash = hash_add(hash, word);
    }
    return hash;
}

/* FNV-1a. */
static inline uint64_t hash_bytes(const void *bytes, size_t count)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t index = 0; index < count; index++)
        hash = (hash ^ ((const unsigned char *)bytes)[index]) * UINT64_C(0x100000001b3);
    return hash;
}

#endif
