/* The frames of the flame graph: the call tree or, without whole stacks, functions and lines. */
#include "common/base/hash.h"
#include "common/base/text.h"
#include "report/base/figures.h"
#include "report/html/parts.h"
#include "report/render/values.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* It comes after its parent, and is no wider. */
struct flame_frame {
    const struct flame_frame *parent;
    const struct code_function *function;
    const struct code_line *line; /* NULL for the function as a whole */
    wide_int ns;
};

static size_t list_nodes(const struct call_tree *tree, struct flame_frame *frames)
{
    for (size_t index = 0; index < tree->count; index++) {
        const struct call_node *node = tree->nodes[index];
        frames[index] =
            (struct flame_frame){node->parent ? &frames[node->parent->position] : NULL,
                                 node->function, NULL, hot_figures_weight_ns(&node->figures)};
    }
    return tree->count;
}

struct frame_list {
    struct flame_frame *frames;
    size_t count;
    struct table by_key;
};

/* Widens the frame for a function or line, which it adds if need be. NULL when out of memory. */
static const struct flame_frame *add_time(struct frame_list *list, struct flame_frame frame)
{
    uint64_t key = hash_add(hash_add(0, (uintptr_t)frame.parent), (uintptr_t)frame.function);
    struct table_entry *entry =
        table_claim(&list->by_key, hash_add(key, (uintptr_t)frame.line) | 1);
    if (!entry)
        return NULL;
    if (entry->value) {
        figure_add(&((struct flame_frame *)entry->value)->ns, frame.ns);
    } else {
        list->frames[list->count] = frame;
        entry->value = &list->frames[list->count++];
    }
    return entry->value;
}

static const struct flame_frame *add_line(struct frame_list *list, const struct code_line *line,
                                          wide_int function_ns, wide_int line_ns)
{
    const struct flame_frame *frame =
        add_time(list, (struct flame_frame){NULL, line->function, NULL, function_ns});
    return frame && line->file
               ? add_time(list, (struct flame_frame){frame, line->function, line, line_ns})
               : frame;
}

/* The waits of MPI and OpenMP have no line here, and are left out. */
static bool is_shown_wait(const struct sample *sample)
{
    return sample->is_off_cpu || sample->state == SAMPLE_IO || sample->state == SAMPLE_OFFLOAD;
}

static size_t list_hotspots(const struct sample_analysis *samples, struct flame_frame *frames)
{
    struct frame_list list = {.frames = frames};
    table_init(&list.by_key);
    for (size_t index = 0; index < samples->functions.count_sampled; index++) {
        const struct hotspot *hot = samples->functions.items[index];
        add_time(&list, (struct flame_frame){NULL, hot->function, NULL, hot->figures.self.time_ns});
    }
    for (size_t index = 0; index < samples->lines.count_sampled; index++) {
        const struct hotspot *hot = samples->lines.items[index];
        add_line(&list, hot->line, 0, hot->figures.self.time_ns);
    }
    for (size_t index = 0; index < samples->real_time.count; index++) {
        const struct sample *sample = &samples->real_time.items[index];
        const struct call_path *leaf = sample->path;
        wide_int ns = sample->row->time_ns;
        if (is_shown_wait(sample))
            add_time(&list, (struct flame_frame){
                                leaf->caller ? add_line(&list, leaf->caller->line, ns, ns) : NULL,
                                leaf->line->function, NULL, ns});
    }
    table_release(&list.by_key);
    return list.count;
}

static size_t most_frames_without_stacks(const struct sample_analysis *samples)
{
    enum { FUNCTION_LINE_AND_LEAF = 3 };
    size_t most = samples->functions.count_sampled + 2 * samples->lines.count_sampled;
    for (size_t index = 0; index < samples->real_time.count; index++)
        most += is_shown_wait(&samples->real_time.items[index]) ? FUNCTION_LINE_AND_LEAF : 0;
    return most;
}

static json_t *name_of(const struct flame_frame *frame)
{
    const struct code_function *function = frame->function;
    if (!frame->line)
        return value_text(function->name ? function->name : phrase_code(function).text);
    char name[NAME_MAX + 32] = "";
    text_append(name, sizeof name, "%s:%" PRId64, text_base_name(frame->line->file),
                frame->line->number);
    return value_text(name);
}

/* Those that are at least so wide, up to the first that does not fit. */
static json_t *frames_value(const struct flame_frame *frames, size_t count, wide_int least_ns,
                            size_t room_bytes, bool *all_fit)
{
    json_t *array = json_array();
    size_t bytes = 0;
    for (const struct flame_frame *frame = frames; array && frame < frames + count; frame++) {
        if (frame->ns < least_ns)
            continue;
        json_t *value =
            json_pack("[ooooi]", value_number(frame - frames),
                      value_number(frame->parent ? frame->parent - frames : UNKNOWN),
                      name_of(frame), value_seconds(frame->ns), frame->function->is_wait);
        bytes += script_json_bytes(value) + strlen(",");
        if (bytes > room_bytes) {
            json_decref(value);
            break;
        }
        array = value_append(array, value);
    }
    *all_fit = bytes <= room_bytes;
    return array;
}

/* Raises the least width until the rest fits, but never so far that no frame is left. */
static json_t *widest_frames(const struct flame_frame *frames, size_t count, size_t room_bytes)
{
    bool all_fit;
    json_t *kept = frames_value(frames, count, 0, room_bytes, &all_fit);
    for (wide_int least_ns = 1; kept && !all_fit && least_ns <= WIDE_MAX / 2; least_ns *= 2) {
        json_t *fewer = frames_value(frames, count, least_ns, room_bytes, &all_fit);
        bool is_empty = json_array_size(fewer) == 0;
        json_decref(is_empty ? fewer : kept);
        if (is_empty)
            break;
        kept = fewer;
    }
    return kept;
}

json_t *html_flame_graph(const struct sample_analysis *samples, size_t room_bytes)
{
    bool has_stacks = samples->tree.count > 0;
    size_t most = has_stacks ? samples->tree.count : most_frames_without_stacks(samples);
    if (most == 0)
        return json_null();
    struct flame_frame *frames = calloc(most, sizeof *frames);
    if (!frames)
        return NULL;
    size_t count = has_stacks ? list_nodes(&samples->tree, frames) : list_hotspots(samples, frames);
    json_t *kept = widest_frames(frames, count, room_bytes);
    size_t left_out = count - json_array_size(kept);
    free(frames);
    return OBJECT({"has_stacks", json_boolean(has_stacks)}, {"frames", kept},
                  {"left_out", value_number(left_out)});
}
