/* The "mpi" object of the JSON view. */
#include "report/json/sections.h"

static json_t *function_value(const void *item)
{
    const struct call_summary *call = item;
    return OBJECT(
        {"name", value_text(call->key->name)}, {"calls", value_number(call->sum.calls)},
        {"timed_calls", value_number(call->sum.timed_calls)},
        {"time_s", value_seconds(call->sum.time_ns)}, {"wait_s", value_seconds(call->wait_ns)},
        {"bytes_sent", value_number(call->sum.bytes_sent)},
        {"bytes_received", value_number(call->sum.bytes_received)},
        {"min_s", value_seconds(call->sum.min_ns)}, {"max_s", value_seconds(call->sum.max_ns)},
        {"estimated", json_boolean(call->estimated)},
        {"outside_run", json_boolean(call->outside_run)},
        {"over_ranks", value_time_spread(&call->time)});
}

static json_t *size_value(const void *item)
{
    const struct size_bar *bar = item;
    return OBJECT({"least_bytes", value_number(bar->least_bytes)},
                  {"messages", value_number(bar->messages)});
}

static json_t *site_value(const void *item)
{
    const struct call_summary *site = item;
    return OBJECT({NULL, function_value(site)}, {NULL, value_place(&site->key->place)},
                  {"other", json_boolean(place_is_unknown(&site->key->place))},
                  {"sizes", ARRAY(site->sizes, site->size_count, size_value)});
}

static json_t *pair_value(const void *item)
{
    const struct mpi_pair_row *pair = item;
    return OBJECT({"from", value_rank(pair->from)}, {"to", value_rank(pair->to)},
                  {"messages", value_number(pair->messages)}, {"bytes", value_number(pair->bytes)});
}

static json_t *communicator_value(const void *item)
{
    const struct communicator_summary *sum = item;
    return OBJECT(
        {"name", value_text(sum->key->name)}, {"size", value_number(sum->key->number)},
        {NULL, value_place(&sum->key->place)}, {"other", json_boolean(sum->key->number == UNKNOWN)},
        {"calls", value_number(sum->sum.calls)}, {"time_s", value_seconds(sum->sum.time_ns)},
        {"bytes_sent", value_number(sum->sum.bytes_sent)},
        {"bytes_received", value_number(sum->sum.bytes_received)});
}

static json_t *rate_value(wide_int bytes, wide_int time_ns)
{
    double rate = transfers_bytes_per_s(bytes, time_ns);
    return rate < 0 ? json_null() : json_real(rate);
}

static json_t *file_value(const void *item)
{
    const struct file_summary *file = item;
    return OBJECT({"path", value_text(file->sum.path)}, {"other", json_boolean(!file->sum.path)},
                  {"reads", value_number(file->sum.reads)},
                  {"bytes_read", value_number(file->sum.bytes_read)},
                  {"read_s", value_seconds(file->sum.read_ns)},
                  {"read_bytes_per_s", rate_value(file->sum.bytes_read, file->sum.read_ns)},
                  {"writes", value_number(file->sum.writes)},
                  {"bytes_written", value_number(file->sum.bytes_written)},
                  {"write_s", value_seconds(file->sum.write_ns)},
                  {"write_bytes_per_s", rate_value(file->sum.bytes_written, file->sum.write_ns)});
}

json_t *json_view_mpi(const struct analysis *analysis)
{
    const struct mpi_traffic *traffic = &analysis->traffic;
    const struct mpi_pair_row *pairs = analysis->profile->sets[ROWS_MPI_PAIRS].rows;
    return OBJECT(
        {"functions", ARRAY(analysis->functions.items, analysis->functions.count, function_value)},
        {"sites", ARRAY(analysis->sites.items, analysis->sites.count, site_value)},
        {"callers", json_view_mpi_callers(analysis)},
        {"pairs", ARRAY(pairs, traffic->pair_count, pair_value)},
        {"communicators",
         ARRAY(traffic->communicators, traffic->communicator_count, communicator_value)},
        {"files", ARRAY(traffic->files, traffic->file_count, file_value)});
}
