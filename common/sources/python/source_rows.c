#include "common/profile/source_rows.h"
#include "common/base/text.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/python/rows.h"

static void read_interpreter(struct state_reader *reader, const void *record)
{
    const struct python_record *python = record;
    char reason[sizeof python->obstacle + 128] = "";
    struct source_row row = {PYTHON_SOURCE, "measured", NULL, 1};
    if (python->obstacle[0]) {
        text_append(reason, sizeof reason,
                    "this is %.*s, so only native frames are shown; Python's own need a standard "
                    "build of CPython 3.10 to 3.14",
                    (int)sizeof python->obstacle, python->obstacle);
        row = (struct source_row){PYTHON_SOURCE, "unavailable", reason, 1};
    } else if (python->is_truncated) {
        row.status = "truncated";
        row.reason = "the program ran too many different files or lines of Python, so the later "
                     "ones share one place";
    }
    profile_add(reader->profile, ROWS_SOURCES, &row);
}

static void read_line(struct state_reader *reader, const void *record)
{
    const struct python_line_record *line = record;
    int64_t number = (int64_t)(line->place.offset % (UINT64_C(1) << PYTHON_LINE_BITS));
    struct location_row place = {.function = known_text(line->function),
                                 .line = number ? number : UNKNOWN};
    reader_resolve(reader, line->place, &place.module, &place.offset);
    if (!place.module || line->place.offset >> (PYTHON_LINE_BITS + PYTHON_FUNCTION_BITS))
        return;
    /* A script has no build ID, so rows call it by its path. */
    place.file = number ? place.module : NULL;
    profile_add(reader->profile, ROWS_LOCATIONS, &place);
    profile_add(reader->profile, ROWS_FRAMES,
                &(struct frame_row){place.module, place.offset, 0, place.function, place.file,
                                    place.file, place.line});
}

const struct source_rows python_rows = {
    .records =
        {
            {RECORD_PYTHON, sizeof(struct python_record), read_interpreter},
            {RECORD_PYTHON_LINE, sizeof(struct python_line_record), read_line},
        },
};
