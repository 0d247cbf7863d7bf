/* pprof's profile.proto, compressed with gzip. It uses two kinds of field, which is too little to
 * need a protobuf library. */
#include "common/base/clock.h"
#include "report/base/legible.h"
#include "report/export/cost_tree.h"
#include "report/export/exports.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

/* Bytes in memory. Whatever is written to the stream becomes part of them. It must not move. */
struct protobuf {
    FILE *stream; /* NULL once memory has run out */
    char *bytes;
    size_t size;
};

enum { WIRE_VARINT = 0, WIRE_LENGTH = 2 };

static void protobuf_open(struct protobuf *message)
{
    *message = (struct protobuf){0};
    message->stream = open_memstream(&message->bytes, &message->size);
}

/* Ends the writing. False if memory ran out; the bytes need freeing in both cases. */
static bool protobuf_close(struct protobuf *message)
{
    if (!message->stream)
        return false;
    bool failed = ferror(message->stream);
    failed |= fclose(message->stream) != 0;
    message->stream = NULL;
    return !failed && message->bytes;
}

/* An item of a packed list. */
static void protobuf_add_item(struct protobuf *message, uint64_t value)
{
    if (!message->stream)
        return;
    for (; value >= 0x80; value >>= 7)
        fputc((int)(value & 0x7f) | 0x80, message->stream);
    fputc((int)value, message->stream);
}

static void protobuf_add_number(struct protobuf *message, int field, uint64_t value)
{
    protobuf_add_item(message, (uint64_t)field << 3 | WIRE_VARINT);
    protobuf_add_item(message, value);
}

/* Adds an open message, a packed list or a string, and frees it. */
static void protobuf_add_part(struct protobuf *message, int field, struct protobuf *part)
{
    if (protobuf_close(part) && message->stream) {
        protobuf_add_item(message, (uint64_t)field << 3 | WIRE_LENGTH);
        protobuf_add_item(message, part->size);
        fwrite(part->bytes, 1, part->size, message->stream);
    } else {
        protobuf_close(message);
    }
    free(part->bytes);
}

/* The numbers of the messages' fields. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME_NANOS = 9,
    PROFILE_DURATION_NANOS = 10,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};
enum { TYPE_NAME = 1, TYPE_UNIT = 2 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2 };
enum { MAPPING_ID = 1, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINE_FRAMES = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4 };

enum { ONLY_MAPPING = 1 };

struct writer {
    struct protobuf profile;
    struct catalogue strings;
};

struct string {
    const char *text;
    uint64_t index;
};

/* A string joins the profile's table when it is first used. NULL is the empty one. */
static uint64_t index_of(struct writer *writer, const char *text)
{
    size_t next = writer->strings.count;
    const struct string *string = catalogue_item(&writer->strings, &(struct string){text, next});
    if (string && string->index == next) {
        struct protobuf part;
        protobuf_open(&part);
        if (part.stream && text)
            legible_write(part.stream, text, "");
        protobuf_add_part(&writer->profile, PROFILE_STRING, &part);
    }
    return string ? string->index : 0;
}

static void add_type(struct writer *writer, const struct metric_name *metric)
{
    struct protobuf type;
    protobuf_open(&type);
    protobuf_add_number(&type, TYPE_NAME, index_of(writer, metric->name));
    protobuf_add_number(&type, TYPE_UNIT,
                        index_of(writer, metric->unit ? metric->unit->name : "count"));
    protobuf_add_part(&writer->profile, PROFILE_SAMPLE_TYPE, &type);
}

/* It says that names, files, lines and inlined calls are known, so pprof looks for no binary. */
static void add_mapping(struct writer *writer)
{
    struct protobuf mapping;
    protobuf_open(&mapping);
    protobuf_add_number(&mapping, MAPPING_ID, ONLY_MAPPING);
    for (int field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
        protobuf_add_number(&mapping, field, true);
    protobuf_add_part(&writer->profile, PROFILE_MAPPING, &mapping);
}

static void add_function(struct writer *writer, const struct cost_function *function)
{
    struct protobuf part;
    protobuf_open(&part);
    protobuf_add_number(&part, FUNCTION_ID, function->number);
    protobuf_add_number(&part, FUNCTION_NAME, index_of(writer, function->name));
    protobuf_add_number(&part, FUNCTION_FILE,
                        index_of(writer, function->file ? function->file : function->module_name));
    protobuf_add_part(&writer->profile, PROFILE_FUNCTION, &part);
}

static void add_location(struct writer *writer, const struct cost_line *line)
{
    struct protobuf location, part;
    protobuf_open(&location);
    protobuf_add_number(&location, LOCATION_ID, line->number);
    protobuf_add_number(&location, LOCATION_MAPPING, ONLY_MAPPING);
    protobuf_open(&part);
    protobuf_add_number(&part, LINE_FUNCTION, line->function->number);
    protobuf_add_number(&part, LINE_NUMBER, (uint64_t)line->line);
    protobuf_add_part(&location, LOCATION_LINE, &part);
    protobuf_add_part(&writer->profile, PROFILE_LOCATION, &location);
}

static void add_sample(struct writer *writer, const struct cost_tree *tree,
                       const struct cost_node *node)
{
    struct protobuf sample, list;
    protobuf_open(&sample);
    protobuf_open(&list);
    protobuf_add_item(&list, node->line->number);
    for (const struct cost_node *caller = node->caller; caller; caller = caller->caller)
        protobuf_add_item(&list, caller->line->number);
    protobuf_add_part(&sample, SAMPLE_LOCATIONS, &list);
    protobuf_open(&list);
    for (size_t index = 0; index < tree->metric_count; index++)
        protobuf_add_item(&list, (uint64_t)node->self[tree->metrics[index].metric]);
    protobuf_add_part(&sample, SAMPLE_VALUES, &list);
    protobuf_add_part(&writer->profile, PROFILE_SAMPLE, &sample);
}

static void add_job(struct writer *writer, const struct job_summary *job)
{
    if (job->row->started_unix_s != UNKNOWN)
        protobuf_add_number(&writer->profile, PROFILE_TIME_NANOS,
                            (uint64_t)job->row->started_unix_s * NS_PER_S);
    protobuf_add_number(&writer->profile, PROFILE_DURATION_NANOS, (uint64_t)job->wall_ns);
    if (job->command)
        protobuf_add_number(&writer->profile, PROFILE_COMMENT, index_of(writer, job->command));
}

static void add_tree(struct writer *writer, const struct cost_tree *tree)
{
    for (size_t index = 0; index < tree->metric_count; index++)
        add_type(writer, &tree->metrics[index]);
    protobuf_add_number(&writer->profile, PROFILE_DEFAULT_SAMPLE_TYPE,
                        index_of(writer, tree->metrics[0].name));
    add_mapping(writer);
    for (size_t index = 0; index < tree->functions.count; index++)
        add_function(writer, tree->functions.items[index]);
    for (size_t index = 0; index < tree->lines.count; index++)
        add_location(writer, tree->lines.items[index]);
    for (size_t index = 0; index < tree->nodes.count; index++)
        if (((const struct cost_node *)tree->nodes.items[index])->has_self)
            add_sample(writer, tree, tree->nodes.items[index]);
}

static bool write_compressed(const struct protobuf *profile, FILE *stream)
{
    gzFile file = gzdopen(dup(fileno(stream)), "wb");
    if (!file)
        return false;
    bool written = gzfwrite(profile->bytes, 1, profile->size, file) == profile->size;
    return gzclose(file) == Z_OK && written;
}

bool pprof_write(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    (void)options;
    struct cost_tree tree;
    cost_tree_build(&tree, analysis);
    struct writer writer = {.strings = CATALOGUE_OF(struct string, index, &tree.arena)};
    protobuf_open(&writer.profile);
    index_of(&writer, NULL);
    struct phrase stretch = cost_tree_stretch(analysis);
    add_job(&writer, &analysis_by_place(analysis)->job);
    if (stretch.text[0])
        protobuf_add_number(&writer.profile, PROFILE_COMMENT, index_of(&writer, stretch.text));
    add_tree(&writer, &tree);
    catalogue_close(&writer.strings, NULL);
    tree.arena.out_of_memory |= !protobuf_close(&writer.profile);
    bool written = stream_finish(stream, &tree.arena) && write_compressed(&writer.profile, stream);
    free(writer.profile.bytes);
    return written;
}
