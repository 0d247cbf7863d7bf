#include "report/tables/cells.h"

#include "common/base/clock.h"

void put_place_fields(struct table_row *row, const struct source_place *place)
{
    PUT(row, "file", NULL, TEXT(place->file));
    PUT(row, "line", NULL, NUMBER(place->line));
    PUT(row, "function", NULL, TEXT(place->function));
    PUT(row, "module", NULL, TEXT(place->module_name));
    PUT(row, "offset", NULL, NUMBER(place->offset));
    PUT(row, "under", NULL, TEXT(place->under));
}

void put_place(struct table_row *row, const char *heading, const struct source_place *place)
{
    PUT(row, NULL, heading, PLACE(*place), .role = CELL_KEY);
    put_place_fields(row, place);
}

void put_site(struct table_row *row, const char *heading, const struct source_place *place)
{
    PUT(row, NULL, heading, PLACE(*place), .role = CELL_KEY,
        .label = place_is_unknown(place) ? "(other)" : NULL);
    put_place_fields(row, place);
}

void put_site_function(struct table_row *row, const struct source_place *place, bool starts_block)
{
    bool repeats = place->module_name && is_shared_library(place->module_name);
    PUT(row, NULL, "Function", FUNCTION(place->function), .starts_block = starts_block,
        .label = repeats ? "" : NULL);
}

void put_rank_and_thread(struct table_row *row, int64_t rank, int64_t thread)
{
    PUT(row, "rank", "Rank", RANK(rank), .role = CELL_KEY);
    PUT(row, "thread", "Thread", .type = thread == OTHER_THREADS ? CELL_RANK : CELL_NUMBER,
        .number = thread, .role = CELL_KEY);
}

static void put_spread_for_people(struct table_row *row, const struct spread *spread,
                                  const struct cell *figure)
{
    static const struct spread none = {UNKNOWN, UNKNOWN, UNKNOWN, .max_rank = UNKNOWN};
    /* One rank's spread would only repeat the total. */
    if (spread->ranks <= 1)
        spread = &none;
#define FIGURE(value)                                                                              \
    .type = figure->type, .number = (value), .role = CELL_SPREAD, .estimated = figure->estimated
    PUT(row, NULL, "Rank min", FIGURE(spread->min), .bound = spread->min_is_bound ? "<=" : NULL,
        .starts_block = figure->starts_block);
    PUT(row, NULL, "on", RANK(spread->min_rank), .role = CELL_SPREAD,
        .page_heading = "Rank with min");
    PUT(row, NULL, "Rank mean", FIGURE(spread_mean(spread)));
    PUT(row, NULL, "Rank max", FIGURE(spread->max), .bound = spread->max_is_bound ? ">=" : NULL);
    PUT(row, NULL, "on", RANK(spread->max_rank), .role = CELL_SPREAD,
        .page_heading = "Rank with max");
#undef FIGURE
}

void put_spread(struct table_row *row, const struct spread *spread, struct cell figure)
{
    put_spread_for_people(row, spread, &figure);
    if (spread->ranks == 0) {
        PUT(row, figure.field, NULL, NO_OBJECT);
        return;
    }
    /* Scripts could mistake a bound for the figure, so they get none. */
    bool has_min = !spread->min_is_bound, has_max = !spread->max_is_bound;
    bool is_time = figure.type == CELL_TIME;
    double mean = (double)spread->sum / (double)spread->ranks;
    size_t object = row_open_object(row, figure.field);
    PUT(row, is_time ? "min_s" : "min", NULL, .type = figure.type,
        .number = has_min ? spread->min : UNKNOWN, .csv_column = is_time ? "rank_min_s" : NULL);
    PUT(row, "min_rank", NULL, NUMBER(has_min ? spread->min_rank : UNKNOWN));
    PUT(row, is_time ? "mean_s" : "mean", NULL, REAL(is_time ? mean / NS_PER_S : mean),
        .csv_column = is_time ? "rank_mean_s" : NULL);
    PUT(row, is_time ? "max_s" : "max", NULL, .type = figure.type,
        .number = has_max ? spread->max : UNKNOWN, .csv_column = is_time ? "rank_max_s" : NULL);
    PUT(row, "max_rank", NULL, NUMBER(has_max ? spread->max_rank : UNKNOWN));
    row_close_object(row, object);
}

void put_states(struct table_row *row, const struct job_summary *job, const struct time_split *time,
                state_set shown)
{
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        PUT(row, state_names[state].field,
            state_is_in(state, shown) ? state_names[state].heading : NULL,
            TIME(job_state_ns(job, time, state)));
}

void put_cpu_waits(struct table_row *row, const struct time_split *time)
{
    static const struct {
        const char *field;
        state_set states;
    } parts[] = {
        {"cpu_wait_in_mpi_s", STATE_BIT(THREAD_MPI)},
        {"cpu_wait_in_openmp_s", OPENMP_STATES},
        {"cpu_wait_in_io_s", STATE_BIT(THREAD_IO)},
        {"cpu_wait_in_offload_s", STATE_BIT(THREAD_OFFLOAD)},
    };
    state_set measured = row->analysis->job.measured_states;
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        bool is_known = state_is_in(THREAD_CPU_WAIT, measured) && (parts[part].states & measured);
        PUT(row, parts[part].field, NULL,
            TIME(is_known ? states_sum_ns(time->no_core_ns, parts[part].states) : UNKNOWN));
    }
}

void put_time_split(struct table_row *row, const struct time_split *time)
{
    put_states(row, &row->analysis->job, time, 0);
    PUT(row, "measured_s", NULL, TIME(time->measured_ns));
}

void put_efficiency(struct table_row *row, const struct efficiency *efficiency, bool estimated)
{
    static const struct {
        const char *field, *heading;
    } factors[EFFICIENCY_FACTOR_COUNT] = {
        [EFFICIENCY_PARALLEL] = {"parallel", "Parallel"},
        [EFFICIENCY_MPI] = {"mpi", NULL},
        [EFFICIENCY_MPI_LOAD_BALANCE] = {"mpi_load_balance", "MPI balance"},
        [EFFICIENCY_BETWEEN_HOSTS] = {"mpi_load_balance_between_hosts", NULL},
        [EFFICIENCY_WITHIN_HOSTS] = {"mpi_load_balance_within_hosts", NULL},
        [EFFICIENCY_MPI_COMMUNICATION] = {"mpi_communication", "Communication"},
        [EFFICIENCY_OPENMP] = {"openmp", "OpenMP"},
        [EFFICIENCY_OPENMP_SERIAL] = {"openmp_serial", NULL},
        [EFFICIENCY_OPENMP_LOAD_BALANCE] = {"openmp_load_balance", NULL},
        [EFFICIENCY_OPENMP_SCHEDULING] = {"openmp_scheduling", NULL},
        [EFFICIENCY_ACTIVITY] = {"activity", "Activity"},
        [EFFICIENCY_IO] = {"activity_io", NULL},
        [EFFICIENCY_OFFLOAD] = {"activity_offload", NULL},
        [EFFICIENCY_BLOCKED] = {"activity_blocked", NULL},
        [EFFICIENCY_CPU_WAIT] = {"activity_cpu_wait", NULL},
        [EFFICIENCY_UNKNOWN] = {"activity_unknown", NULL},
    };
    for (int index = 0; index < EFFICIENCY_FACTOR_COUNT; index++)
        PUT(row, factors[index].field, factors[index].heading, FACTOR(efficiency->factors[index]),
            .estimated = estimated);
}
