/* Where CPython keeps what a walk of its frames needs, in bytes from the start of each structure.
 * These hold for its standard 64-bit builds. A test checks them against each version's headers. */
#ifndef MPIPROF_SOURCES_PYTHON_LAYOUT_H
#define MPIPROF_SOURCES_PYTHON_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

enum { OLDEST_PYTHON = 10, NEWEST_PYTHON = 14 }; /* minor versions */

/* In every version. */
enum {
    OBJECT_TYPE = 8,
    OBJECT_LENGTH = 16, /* of a str, a bytes, and from 3.11 a code object */
    OBJECT_HASH = 24,   /* of a str or a bytes; NO_HASH until it has been needed */
    BYTES_DATA = 32,
    STRING_STATE = 32,
    TYPE_NAME = 24,
    THREAD_NEXT = 8,
};

/* The bits of STRING_STATE. */
enum {
    STRING_WIDTH_SHIFT = 2,
    STRING_WIDTH_MASK = 7,
    STRING_IS_COMPACT = 32,
    STRING_IS_ASCII = 64
};

#define NO_HASH UINT64_MAX

/* From 3.14, a frame's references have these bits for their own use. */
enum { REFERENCE_TAGS = 3 };

/* From 3.12, a frame with this owner or a later one lies on the native stack, and has no code. */
enum { FIRST_NATIVE_OWNER = 3 };

/* No offset below is larger. */
enum { LARGEST_OFFSET = 176 };

struct python_layout {
    uint16_t interpreter_threads;
    uint16_t thread_id;
    uint16_t thread_frame; /* but in 3.11 and 3.12 */

    /* Up to 3.12, each call of the evaluation loop links one of these on the native stack. */
    uint16_t thread_c_frame;
    uint16_t c_frame_previous;
    uint16_t c_frame_frame; /* in 3.11 and 3.12 */

    uint16_t frame_previous;
    uint16_t frame_code;
    uint16_t frame_instruction; /* an index in 3.10, and then a pointer */
    uint16_t frame_entry;       /* is_entry in 3.11, and then the owner */
    uint16_t frame_bytes;       /* as far as those reach */

    uint16_t code_file;
    uint16_t code_name; /* qualified from 3.11 */
    uint16_t code_first_line;
    uint16_t code_line_table; /* the last of these four */
    uint16_t code_bytecode;   /* from 3.11 */

    uint16_t ascii_data;
    uint16_t compact_data; /* where a string that is not compact points to its data */
};

/* For a version from OLDEST_PYTHON to NEWEST_PYTHON. From 3.13 `runtime` is its _PyRuntime, which
 * begins with the offsets that it publishes. False if those are not the expected ones. */
bool python_layout_of(int minor, const void *runtime, struct python_layout *layout);

#endif
