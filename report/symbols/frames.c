#include "report/symbols/frames.h"

#include "report/base/figures.h"

#include <dwarf.h>
#include <stdlib.h>

/* Bounds the stack that a damaged file can use. */
enum { DEPTH_LIMIT = 256 };

struct frame_span {
    Dwarf_Addr low, high;
    struct frame *frame;
    size_t serial;    /* a frame's is above those of the frames that it was inlined into */
    Dwarf_Addr reach; /* the highest end of this span and those that start before it */
};

/* NULL for a function with no code. */
static struct frame *add_frame(struct frame_index *index, Dwarf_Die *die, struct frame *caller)
{
    struct frame *frame = NULL;
    Dwarf_Addr base, low, high;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &low, &high)) > 0;) {
        if (!range_was_linked(low))
            continue;
        if (!frame)
            frame = arena_array(&index->arena, 1, sizeof *frame);
        if (!frame)
            return NULL;
        *frame = (struct frame){.die = *die, .inlined_into = caller};
        struct frame_span span = {low, high, frame, index->span_count, high};
        ARENA_APPEND(&index->arena, index->spans, index->span_count, span);
    }
    return frame;
}

static void add_call(struct frame_index *index, Dwarf_Die *die, const struct frame *frame)
{
    while (frame->inlined_into)
        frame = frame->inlined_into;
    struct call call = {.die = *die, .function = frame};
    call.is_tail =
        dwarf_hasattr(die, DW_AT_call_tail_call) || dwarf_hasattr(die, DW_AT_GNU_tail_call);
    Dwarf_Attribute attribute;
    if (dwarf_formaddr(dwarf_attr(die, DW_AT_call_return_pc, &attribute), &call.address) == 0 ||
        dwarf_lowpc(die, &call.address) == 0)
        call.address--;
    else
        dwarf_formaddr(dwarf_attr(die, DW_AT_call_pc, &attribute), &call.address);
    ARENA_APPEND(&index->arena, index->calls, index->call_count, call);
}

static int compare_calls(const void *left, const void *right)
{
    const struct call *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static int compare_spans(const void *left, const void *right)
{
    const struct frame_span *a = left, *b = right;
    return (a->low > b->low) - (a->low < b->low);
}

static void sort_spans(struct frame_index *index)
{
    struct frame_span *spans = index->spans;
    if (!spans)
        return;
    qsort(spans, index->span_count, sizeof *spans, compare_spans);
    for (size_t next = 1; next < index->span_count; next++)
        spans[next].reach = max_u64(spans[next].high, spans[next - 1].reach);
}

static void add_children(struct frame_index *index, Dwarf_Die *parent, struct frame *current,
                         int depth)
{
    Dwarf_Die die;
    if (depth > DEPTH_LIMIT || dwarf_child(parent, &die) != 0)
        return;
    do {
        switch (dwarf_tag(&die)) {
        case DW_TAG_subprogram:
            add_children(index, &die, add_frame(index, &die, NULL), depth + 1);
            break;
        case DW_TAG_inlined_subroutine:
            if (current)
                add_children(index, &die, add_frame(index, &die, current), depth + 1);
            break;
        case DW_TAG_call_site:
        case DW_TAG_GNU_call_site:
            if (current)
                add_call(index, &die, current);
            break;
        case DW_TAG_lexical_block:
        case DW_TAG_namespace:
        case DW_TAG_module:
        case DW_TAG_class_type:
        case DW_TAG_structure_type:
        case DW_TAG_union_type:
            add_children(index, &die, current, depth + 1);
            break;
        default:
            break;
        }
    } while (dwarf_siblingof(&die, &die) == 0);
}

void frame_index_build(struct frame_index *index, Dwarf_Die *unit)
{
    *index = (struct frame_index){0};
    add_children(index, unit, NULL, 0);
    sort_spans(index);
    if (index->calls)
        qsort(index->calls, index->call_count, sizeof *index->calls, compare_calls);
    if (index->arena.out_of_memory)
        frame_index_release(index);
}

void frame_index_release(struct frame_index *index)
{
    arena_release(&index->arena);
    *index = (struct frame_index){0};
}

struct frame *frame_at(const struct frame_index *index, Dwarf_Addr address)
{
    size_t started = first_not_before(&(struct frame_span){.low = address + 1}, index->spans,
                                      index->span_count, sizeof *index->spans, compare_spans);
    const struct frame_span *innermost = NULL;
    while (started > 0 && index->spans[--started].reach > address) {
        const struct frame_span *span = &index->spans[started];
        if (address < span->high && (!innermost || span->serial > innermost->serial))
            innermost = span;
    }
    return innermost ? innermost->frame : NULL;
}

struct frame *function_at(const struct frame_index *index, Dwarf_Addr address)
{
    struct frame *frame = frame_at(index, address);
    while (frame && frame->inlined_into)
        frame = frame->inlined_into;
    return frame;
}

struct call *call_at(const struct frame_index *index, Dwarf_Addr address)
{
    struct call key = {.address = address};
    return index->calls ? bsearch(&key, index->calls, index->call_count, sizeof key, compare_calls)
                        : NULL;
}

const char *text_attribute(Dwarf_Die *die, unsigned int name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

const char *file_in_attribute(Dwarf_Die *lines, Dwarf_Die *die, unsigned int name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) != 0 ||
        dwarf_getsrcfiles(lines, &files, NULL) != 0)
        return NULL;
    return dwarf_filesrc(files, number, NULL, NULL);
}
