/* Offloading: target constructs and device memory routines. */
#include "report/tables/cells.h"
#include "report/tables/subjects.h"

ROW_FUNCTION(describe_target, const struct group *target)
{
    const struct target_row *sum = target->sum;
    struct source_place place = target->key->place;
    if (place.file && sum->line != UNKNOWN)
        place.line = sum->line;
    PUT(row, "kind", "Kind", TEXT(target->key->name), .role = CELL_KEY, .csv_column = "name");
    PUT(row, "other", NULL, FLAG(place_is_unknown(&place)));
    put_site(row, "Where", &place);
    PUT(row, "count", "Count", COUNT(sum->count), .csv_column = "calls");
    PUT(row, "time_s", "Time", TIME(sum->time_ns), .role = CELL_COST);
    PUT(row, "wait_s", "Host wait", TIME(sum->wait_ns));
    PUT(row, "bytes_to_device", "To device", BYTES(sum->bytes_to_device), .blank_if_zero = true);
    PUT(row, "bytes_from_device", "From device", BYTES(sum->bytes_from_device),
        .blank_if_zero = true);
    PUT(row, NULL, "Function", FUNCTION(place.function));
    PUT(row, "kernels", "Kernels", COUNT(sum->kernels), .blank_if_zero = true,
        .starts_block = true);
    PUT(row, "kernel_s", "In launch", TIME(sum->kernel_ns), .blank_if_zero = true);
    PUT(row, "copies", "Copies", COUNT(sum->copies), .blank_if_zero = true);
    PUT(row, "copy_s", "In copies", TIME(sum->copy_ns), .blank_if_zero = true);
    PUT(row, "allocations", "Allocations", COUNT(sum->allocations), .blank_if_zero = true);
    PUT(row, "bytes_allocated", "Allocated", BYTES(sum->bytes_allocated), .blank_if_zero = true);
    PUT(row, "before_init_s", "Before init", TIME(sum->before_init_ns), .blank_if_zero = true);
}

void openmp_target_tables(struct report_tables *tables, const struct analysis *analysis)
{
    struct arena *arena = &tables->arena;
    struct groups targets = groups_gather_sorted(analysis->profile, ROWS_OPENMP_TARGETS, true,
                                                 COLUMN(target_row, time_ns), arena);
    ADD_TABLE(tables, "openmp.targets", "openmp_target", "OpenMP offload",
              ITEMS(targets.items, targets.count, describe_target), .key_columns = 2,
              .row_limit = TABLE_ROWS, .sums_cost = true);
    if (targets.count)
        tables_note(tables, "",
                    "These times are the host's. On an asynchronous device, a launch or a copy may "
                    "return before its work is done, so they are not the device's own.");
}
