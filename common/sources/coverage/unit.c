#include "common/sources/coverage/unit.h"

#include "common/base/text.h"
#include "common/sources/coverage/gcov_tool.h"
#include "common/sources/coverage/libgcov.h"
#include "common/sources/coverage/rows.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <unistd.h>

/* How both kinds of file begin. */
struct header {
    uint32_t magic;
    uint32_t version;
    uint32_t stamp; /* of one compilation */
};

static bool read_header(const char *path, struct header *header)
{
    char start[sizeof *header + 1];
    errno = ENODATA;
    if (text_read_file(path, start, sizeof start) != sizeof *header)
        return false;
    memcpy(header, start, sizeof *header);
    return true;
}

/* gcov copies a path's bytes into its JSON as they are, and jansson takes only UTF-8. So each odd
 * byte passes through jansson as one of these characters, which are for private use. */
enum { FIRST_STAND_IN = 0xf700, MOST_BYTES_FOR_ONE = sizeof "\\uf7ff" };

static size_t serve_with_stand_ins(void *buffer, size_t size, void *stream)
{
    char *text = buffer;
    size_t used = 0;
    for (int byte; used + MOST_BYTES_FOR_ONE <= size && (byte = getc_unlocked(stream)) != EOF;)
        if (byte >= 0x80 || (byte < ' ' && byte != '\n' && byte != '\r' && byte != '\t'))
            used += (size_t)snprintf(text + used, size - used, "\\u%04x", FIRST_STAND_IN + byte);
        else
            text[used++] = (char)byte;
    return used;
}

static void restore_bytes(char *text)
{
    const unsigned char *next = (const unsigned char *)text;
    while (*next) {
        int character = *next == 0xef ? 0xf000 | (next[1] & 0x3f) << 6 | (next[2] & 0x3f) : 0;
        bool stands_in = (character & ~0xff) == FIRST_STAND_IN;
        *text++ = (char)(stands_in ? character : *next);
        next += stands_in ? 3 : 1;
    }
    *text = '\0';
}

/* A line of a template, or of a header's function, comes once for each copy. The rows merge. */
static bool add_line(struct reading *reading, const char *path, const json_t *line)
{
    json_int_t number = json_integer_value(json_object_get(line, "line_number"));
    const json_t *value = json_object_get(line, "count");
    json_int_t count = json_integer_value(value);
    if (number <= 0 || !json_is_integer(value))
        return number == 0;
    profile_add(reading->counts, ROWS_COUNTED_LINES,
                &(struct counted_line_row){path, number, reading->module});
    if (count != 0)
        profile_add(reading->counts, ROWS_LINE_COUNTS,
                    &(struct line_count_row){path, number, 0, count < 0 ? UNKNOWN : count});
    return true;
}

static bool add_file(struct reading *reading, const char *build_folder, const json_t *file)
{
    const char *name = json_string_value(json_object_get(file, "file"));
    const json_t *lines = json_object_get(file, "lines");
    char path[3 * PATH_MAX] = "";
    if (name && name[0] != '/' && build_folder)
        text_append(path, sizeof path, "%s/", build_folder);
    bool added = name && text_append(path, sizeof path, "%s", name);
    if (added)
        restore_bytes(path);
    for (size_t index = 0; added && index < json_array_size(lines); index++)
        added = add_line(reading, path, json_array_get(lines, index));
    return added;
}

static bool add_unit(struct reading *reading, const char *data_path)
{
    FILE *output = gcov_run(reading, data_path);
    if (!output)
        return false;
    json_t *unit = json_load_callback(serve_with_stand_ins, output, 0, NULL);
    fclose(output);
    const char *folder = json_string_value(json_object_get(unit, "current_working_directory"));
    const json_t *files = json_object_get(unit, "files");
    bool added = json_array_size(files) > 0;
    for (size_t index = 0; added && index < json_array_size(files); index++)
        added = add_file(reading, folder, json_array_get(files, index));
    json_decref(unit);
    return added;
}

bool unit_read(struct reading *reading, const char *data_path)
{
    char link[PATH_MAX] = "";
    text_append(link, sizeof link, "%.*sgcno", (int)(strlen(data_path) - strlen("gcda")),
                data_path);
    const char *notes_path = link + strlen(reading->folder);
    struct header data, notes;
    if (!read_header(data_path, &data) || symlink(notes_path, link) != 0)
        return reading_fail(reading, "the counters cannot be written under TMPDIR (%s)",
                            strerror(errno));
    if (!read_header(notes_path, &notes))
        return reading_fail(reading,
                            "%s cannot be read (%s); keep the .gcno files where the compiler "
                            "wrote them",
                            notes_path, strerror(errno));
    if (notes.stamp != data.stamp)
        return reading_fail(reading, "%s is from another compilation than the code that ran",
                            notes_path);
    if (!reading->gcov && !gcov_choose(reading, gcov_major_version(data.version)))
        return false;
    return add_unit(reading, data_path) ||
           reading_fail(reading, "%s gave no counts for %s", reading->gcov, notes_path);
}
