#include "report/findings/line_work.h"

struct line_work line_work_at(const struct diagnosis *diagnosis, const struct source_place *line,
                              sample_test *counts, const void *context)
{
    const struct samples *samples = &diagnosis->analysis->samples.samples;
    struct line_work work = {0};
    if (line->file)
        work.ns = arena_array(diagnosis->arena, diagnosis->loads->count, sizeof *work.ns);
    for (size_t index = 0; work.ns && index < samples->count; index++) {
        const struct sample *sample = &samples->items[index];
        const struct code_line *own =
            sample->state == SAMPLE_USEFUL ? code_own_line(sample->path) : NULL;
        if (!own || own->number != line->line || name_order(own->file, line->file) != 0 ||
            name_order(own->function->name, line->function) != 0)
            continue;
        const struct load *load = loads_find(diagnosis->loads, sample->row->rank);
        if (!load || (counts && !counts(sample, context)))
            continue;
        work.ns[load - diagnosis->loads->items] += (double)sample->row->time_ns;
        work.all_ns += (double)sample->row->time_ns;
    }
    return work;
}

void charge_line_work(struct diagnosis *diagnosis, const struct line_work *work, struct charge like,
                      double (*threads_of)(const struct load *load))
{
    for (size_t index = 0; work->ns && index < diagnosis->loads->count; index++) {
        like.load = &diagnosis->loads->items[index];
        like.cost_ns = work->ns[index];
        like.saving_ns = like.cost_ns / like.load->ranks / threads_of(like.load);
        diagnosis_charge_whole(diagnosis, like);
    }
}
