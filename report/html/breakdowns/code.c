/* The breakdowns of samples: functions, lines, and the frames of the flame graph. */
#include "report/html/breakdowns/breakdown.h"
#include "report/tables/code_cells.h"

static const struct code_function unknown_function;
static const struct code_line unknown_line = {&unknown_function, NULL, UNKNOWN};
static const struct call_path unknown_path = {.line = &unknown_line};

/* A path and the frame that it ends in. */
struct path_frame {
    const struct call_path *path;
    struct breakdown_item *frame;
};

struct walk {
    struct breakdown *breakdown;
    void (*add)(struct walk *walk, const struct sample *sample, struct origin origin);
    struct catalogue frames;
};

struct stack_path {
    int64_t stack;
    const char *state;
    const struct call_path *path;
};

/* The analysis has summed the samples over regions, so their paths are looked up by stack. */
static void walk_regions(struct walk *walk, struct samples samples)
{
    struct catalogue paths = CATALOGUE_OF(struct stack_path, path, walk->breakdown->arena);
    for (size_t index = 0; index < samples.count; index++) {
        const struct sample *sample = &samples.items[index];
        const struct sample_row *row = sample->row;
        if (sample->is_off_cpu)
            walk->add(walk, sample, OF_THREAD(row->rank, row->thread));
        else
            catalogue_item(&paths, &(struct stack_path){row->stack, row->state, sample->path});
    }
    FOR_EACH_ROW (sample_row, row, walk->breakdown->profile, ROWS_SAMPLES) {
        const struct stack_path *known =
            catalogue_item(&paths, &(struct stack_path){row->stack, row->state, NULL});
        if (known && known->path)
            walk->add(walk, &(struct sample){row, state_named(row->state), known->path, false},
                      IN_REGION(row));
    }
    catalogue_close(&paths, NULL);
}

static void walk_bins(struct walk *walk, const struct code *code)
{
    FOR_EACH_ROW (timeline_sample_row, bin, walk->breakdown->profile, ROWS_TIMELINE_SAMPLES) {
        const struct call_path *path = code_listed_path(code, bin->stack);
        struct sample_row row = {.samples = UNKNOWN, .time_ns = bin->time_ns};
        if (!bin->rest)
            walk->add(walk,
                      &(struct sample){&row, SAMPLE_USEFUL, path ? path : &unknown_path, false},
                      IN_BIN(bin));
    }
}

static const struct sample_analysis *samples_of(const struct breakdown *breakdown)
{
    return breakdown->form->axis == AXIS_PAGE ? &analysis_by_place(breakdown->page)->samples
                                              : &breakdown->run->samples;
}

static void walk_samples(struct walk *walk)
{
    const struct sample_analysis *samples = samples_of(walk->breakdown);
    enum breakdown_axis axis = walk->breakdown->form->axis;
    if (axis == AXIS_RUN)
        walk_regions(walk, samples->real_time);
    if (axis == AXIS_BIN)
        walk_bins(walk, &samples->code);
    for (size_t index = 0; axis == AXIS_PAGE && index < samples->real_time.count; index++)
        walk->add(walk, &samples->real_time.items[index], OF_THREAD(UNKNOWN, UNKNOWN));
}

static void add_useful(struct walk *walk, struct breakdown_item keys, const struct sample *sample,
                       struct origin origin)
{
    if (sample->state == SAMPLE_USEFUL && sample->row->time_ns > 0)
        breakdown_add(walk->breakdown, breakdown_item(walk->breakdown, keys), origin,
                      FIGURES(sample->row->time_ns, sample->row->samples));
}

/* The item that sums the rest has only a name. */
static void put_function(struct table_row *row, const struct breakdown_item *item)
{
    if (item->function)
        put_code_name(row, "Function", item->function);
    else
        PUT(row, NULL, "Function", FUNCTION(NULL), .label = item->name);
}

static void put_home(struct table_row *row, const struct breakdown_item *item)
{
    put_code_home(row, "In", item->function ? item->function : &unknown_function);
}

static void put_line(struct table_row *row, const struct breakdown_item *item)
{
    const struct code_line *line = item->line ? item->line : &unknown_line;
    PUT(row, NULL, "Where", PLACE(code_line_place(line)), .role = CELL_KEY,
        .label = line->file ? NULL : LABEL(row, phrase_code_where(line)));
}

static void put_samples(struct table_row *row, const char *heading)
{
    PUT(row, "self_s", heading, TIME(0), .role = CELL_COST);
    PUT(row, "samples", "Samples", COUNT(0));
}

ROW_FUNCTION(describe_function, const struct breakdown_item *item)
{
    put_function(row, item);
    put_home(row, item);
    put_samples(row, "Self");
}
ITEM_ROWS(describe_function)

static void add_function(struct walk *walk, const struct sample *sample, struct origin origin)
{
    add_useful(walk, (struct breakdown_item){.function = sample->path->line->function}, sample,
               origin);
}

static void gather_functions(struct breakdown *breakdown)
{
    walk_samples(&(struct walk){breakdown, .add = add_function});
}

ROW_FUNCTION(describe_line, const struct breakdown_item *item)
{
    put_line(row, item);
    put_function(row, item);
    put_samples(row, "Self");
}
ITEM_ROWS(describe_line)

static void add_line(struct walk *walk, const struct sample *sample, struct origin origin)
{
    const struct code_line *line = sample->path->line;
    add_useful(walk, (struct breakdown_item){.function = line->function, line}, sample, origin);
}

static void gather_lines(struct breakdown *breakdown)
{
    walk_samples(&(struct walk){breakdown, .add = add_line});
}

/* Its name is that of the library's function, unless it is the rest. */
ROW_FUNCTION(describe_own_line, const struct breakdown_item *item)
{
    const char *entry = item->line ? item->name : NULL;
    put_line(row, item);
    put_function(row, item);
    PUT(row, "entry", "Calls", FUNCTION(entry), .label = entry ? NULL : "");
    put_samples(row, "Time");
}
ITEM_ROWS(describe_own_line)

static void add_own_line(struct walk *walk, const struct sample *sample, struct origin origin)
{
    struct own_call call = own_call_of(sample->path);
    const struct code_line *line = (call.step ? call.step : sample->path)->line;
    add_useful(walk,
               (struct breakdown_item){entry_name(call.entry), .function = line->function, line},
               sample, origin);
}

static void gather_own_lines(struct breakdown *breakdown)
{
    walk_samples(&(struct walk){breakdown, .add = add_own_line});
}

ROW_FUNCTION(describe_frame, const struct breakdown_item *item)
{
    put_function(row, item);
    put_home(row, item);
    put_line(row, item);
    PUT(row, "parent", "Parent", NUMBER(item->parent ? (int64_t)item->parent->position : UNKNOWN));
    PUT(row, "wait", "Wait", FLAG(item->function && item->function->is_wait));
    PUT(row, "time_s", "Time", TIME(0));
    PUT(row, "waiting_s", "Waiting", TIME(0));
}
ITEM_ROWS(describe_frame)

/* As in the call tree, a function that calls itself is one frame. */
static struct breakdown_item *frame_under(struct breakdown *breakdown,
                                          struct breakdown_item *parent,
                                          const struct code_function *function)
{
    if (parent && parent->function == function)
        return parent;
    return breakdown_item(breakdown,
                          (struct breakdown_item){.function = function, .parent = parent});
}

static struct path_frame *frame_at(struct walk *walk, const struct call_path *path)
{
    return catalogue_item(&walk->frames, &(struct path_frame){path, NULL});
}

static void list_path(struct walk *walk, const struct call_path *path)
{
    const struct path_frame *caller = frame_at(walk, path->caller);
    struct path_frame *own = frame_at(walk, path);
    if (caller && own)
        own->frame = frame_under(walk->breakdown, caller->frame, path->line->function);
}

static void add_to_frame(struct walk *walk, struct breakdown_item *frame,
                         const struct sample *sample, struct origin origin)
{
    wide_int ns = sample->row->time_ns;
    if (ns > 0)
        breakdown_add(walk->breakdown, frame, origin,
                      FIGURES(ns, sample->state == SAMPLE_USEFUL ? 0 : ns));
}

static void add_stack(struct walk *walk, const struct sample *sample, struct origin origin)
{
    const struct path_frame *known = frame_at(walk, sample->path);
    add_to_frame(walk, known ? known->frame : NULL, sample, origin);
}

static struct breakdown_item *frame_of_line(struct breakdown *breakdown,
                                            const struct code_line *line)
{
    struct breakdown_item *function = frame_under(breakdown, NULL, line->function);
    if (!line->file)
        return function;
    return breakdown_item(
        breakdown, (struct breakdown_item){.function = line->function, line, .parent = function});
}

/* Without stacks, lines stand under their functions. The waits of MPI and OpenMP have no line, and
 * are left out. */
static void add_leaf(struct walk *walk, const struct sample *sample, struct origin origin)
{
    struct breakdown *breakdown = walk->breakdown;
    const struct call_path *leaf = sample->path;
    if (sample->state == SAMPLE_USEFUL) {
        add_to_frame(walk, frame_of_line(breakdown, leaf->line), sample, origin);
    } else if (sample->is_off_cpu || sample->state == SAMPLE_IO ||
               sample->state == SAMPLE_OFFLOAD) {
        struct breakdown_item *line =
            leaf->caller ? frame_of_line(breakdown, leaf->caller->line) : NULL;
        add_to_frame(walk, frame_under(breakdown, line, leaf->line->function), sample, origin);
    }
}

static void gather_frames(struct breakdown *breakdown)
{
    const struct sample_analysis *samples = samples_of(breakdown);
    struct walk walk = {breakdown, samples->whole_stacks ? add_stack : add_leaf,
                        CATALOGUE_OF(struct path_frame, frame, breakdown->arena)};
    for (size_t index = 0; samples->whole_stacks && index < samples->code.paths.count; index++)
        list_path(&walk, samples->code.paths.items[index]);
    list_path(&walk, &unknown_path);
    walk_samples(&walk);
    catalogue_close(&walk.frames, NULL);
}

#define SAMPLE_FORMS(path, title, gather, describe)                                                \
    {path, title, AXIS_RUN, gather, describe##_rows, 2, .has_regions = true},                      \
    {                                                                                              \
        path, title, AXIS_BIN, gather, describe##_rows, 2, .is_sampled = true                      \
    }

const struct breakdown_form code_forms[] = {
    SAMPLE_FORMS("samples.functions", "Hot functions", gather_functions, describe_function),
    SAMPLE_FORMS("samples.lines", "Hot lines", gather_lines, describe_line),
    SAMPLE_FORMS("samples.own_lines", "Your hot lines, with the libraries that they call",
                 gather_own_lines, describe_own_line),
    SAMPLE_FORMS("frames", "Frames", gather_frames, describe_frame),
    {"frames", "Frames", AXIS_PAGE, gather_frames, describe_frame_rows, .figure_count = 2},
    {.path = NULL},
};
