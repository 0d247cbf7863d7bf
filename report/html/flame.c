/* The frames of the flame graph: the call tree or, without whole stacks, functions and lines. */
#include "common/base/text.h"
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

static size_t list_hotspots(const struct sample_analysis *samples, struct flame_frame *frames)
{
    struct table by_function;
    table_init(&by_function);
    size_t count = 0;
    for (; count < samples->functions.count_sampled; count++) {
        const struct hotspot *hot = samples->functions.items[count];
        frames[count] = (struct flame_frame){NULL, hot->function, NULL, hot->figures.self.time_ns};
        struct table_entry *entry = table_claim(&by_function, (uintptr_t)hot->function);
        if (entry)
            entry->value = &frames[count];
    }
    for (size_t index = 0; index < samples->lines.count_sampled; index++) {
        const struct hotspot *hot = samples->lines.items[index];
        const struct flame_frame *parent = table_find(&by_function, (uintptr_t)hot->function);
        if (parent && hot->line->file)
            frames[count++] =
                (struct flame_frame){parent, hot->function, hot->line, hot->figures.self.time_ns};
    }
    table_release(&by_function);
    return count;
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
    size_t most = has_stacks ? samples->tree.count
                             : samples->functions.count_sampled + samples->lines.count_sampled;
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
