/* The Unicode characters that reorder the text around them, so that it reads as something else. */
#ifndef MPIPROF_BASE_DIRECTION_H
#define MPIPROF_BASE_DIRECTION_H

#include <stdbool.h>
#include <stdint.h>

static inline bool sets_direction(uint32_t character)
{
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

#endif
