#include "report/export/events/names.h"

#include "common/profile/records.h"
#include "report/base/legible.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

const char *name_copy(struct arena *arena, const char *text)
{
    if (!text)
        return NULL;
    char *legible = NULL;
    size_t bytes;
    FILE *stream = open_memstream(&legible, &bytes);
    if (stream)
        legible_write(stream, text, "");
    const char *copy =
        stream && fclose(stream) == 0 && legible ? arena_copy_text(arena, legible) : NULL;
    free(legible);
    arena->out_of_memory |= !copy;
    return copy ? copy : "";
}

const char *name_format(struct arena *arena, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        arena->out_of_memory = true;
        return "";
    }
    const char *name = name_copy(arena, text);
    free(text);
    return name;
}

const char *name_thread(struct arena *arena, const struct profile *profile, int64_t rank,
                        int64_t thread)
{
    const struct thread_row *row =
        profile_find(profile, ROWS_THREADS, &(struct thread_row){.rank = rank, .thread = thread});
    return row && row->role ? name_format(arena, "thread %" PRId64 " (%s)", thread, row->role)
                            : name_format(arena, "thread %" PRId64, thread);
}
