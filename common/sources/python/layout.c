#include "common/sources/python/layout.h"

#include <string.h>

// clang-format off
static const struct python_layout layouts[] = {
    /*        threads        C frames     frames                code                     strings */
    /* 10 */ {8,  176, 24,   48, 8,  0,   24, 32, 96, 0,  100,  104, 112, 40, 120, 0,    48, 72},
    /* 11 */ {16, 152, 0,    56, 16, 8,   48, 32, 56, 68, 69,   112, 128, 72, 136, 184,  48, 72},
    /* 12 */ {72, 136, 0,    56, 8,  0,   8,  0,  56, 70, 71,   112, 128, 68, 136, 192,  40, 56},
    /* 13 */ {0,  152, 72,   0,  0,  0,   8,  0,  56, 70, 71,   112, 128, 68, 136, 200,  40, 56},
    /* 14 */ {0,  152, 72,   0,  0,  0,   8,  0,  56, 74, 75,   112, 128, 68, 136, 208,  40, 56},
};

/* Where _Py_DebugOffsets has each of those, or 0. */
enum { FIRST_TO_PUBLISH = 13 };
static const struct python_layout published[] = {
    /* 13 */ {72, 192, 184,  0, 0, 0,  232, 240, 248, 264, 0,  280, 296, 312, 304, 344,  560, 0},
    /* 14 */ {72, 216, 208,  0, 0, 0,  256, 264, 272, 288, 0,  320, 336, 352, 344, 384,  640, 0},
};
// clang-format on

static uint64_t published_at(const void *runtime, uint16_t position)
{
    uint64_t offset;
    memcpy(&offset, (const char *)runtime + position, sizeof offset);
    return offset;
}

bool python_layout_of(int minor, const void *runtime, struct python_layout *layout)
{
    static const char cookie[] = "xdebugpy";
    *layout = layouts[minor - OLDEST_PYTHON];
    if (minor < FIRST_TO_PUBLISH)
        return true;
    if (!runtime || memcmp(runtime, cookie, sizeof cookie - 1) != 0)
        return false;
    /* This one lies behind structures that differ between machines and releases. */
    const struct python_layout *where = &published[minor - FIRST_TO_PUBLISH];
    layout->interpreter_threads = (uint16_t)published_at(runtime, where->interpreter_threads);

    uint16_t offsets[sizeof *layout / sizeof(uint16_t)],
        positions[sizeof offsets / sizeof *offsets];
    memcpy(offsets, layout, sizeof offsets);
    memcpy(positions, where, sizeof positions);
    for (size_t index = 0; index < sizeof offsets / sizeof *offsets; index++)
        if (positions[index] && published_at(runtime, positions[index]) != offsets[index])
            return false;
    return true;
}
