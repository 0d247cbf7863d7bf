/* Hashes that are the same in every process and every release, since profiles hold some. */
#ifndef MPIPROF_BASE_HASH_H
#define MPIPROF_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* The hash of a sequence, from that of the sequence without its last word. */
static inline uint64_t hash_add(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0xbf58476d1ce4e5b9) + 1;
    hash = (hash ^ hash >> 31) * UINT64_C(0x94d049bb133111eb);
    return hash ^ hash >> 29;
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
