#include "report/html/series.h"

#include "report/render/values.h"

static void end_repeats(struct series *series)
{
    if (series->repeats)
        series->packed = value_append(series->packed, json_integer(-series->repeats));
    series->repeats = 0;
}

void series_add(struct series *series, wide_int figure)
{
    if (json_array_size(series->packed) > 0 && figure == series->last) {
        series->repeats++;
        return;
    }
    end_repeats(series);
    series->packed = value_append(series->packed, value_number(figure));
    series->last = figure;
}

json_t *series_close(struct series *series)
{
    end_repeats(series);
    return series->packed;
}
