/* The "efficiency" object and the "findings" array of the JSON view. */
#include "report/findings/findings.h"
#include "report/json/sections.h"

json_t *json_view_efficiency(const struct efficiency *efficiency)
{
    static const char *const names[EFFICIENCY_FACTOR_COUNT] = {
        [EFFICIENCY_PARALLEL] = "parallel",
        [EFFICIENCY_MPI] = "mpi",
        [EFFICIENCY_MPI_LOAD_BALANCE] = "mpi_load_balance",
        [EFFICIENCY_BETWEEN_HOSTS] = "mpi_load_balance_between_hosts",
        [EFFICIENCY_WITHIN_HOSTS] = "mpi_load_balance_within_hosts",
        [EFFICIENCY_MPI_COMMUNICATION] = "mpi_communication",
        [EFFICIENCY_OPENMP] = "openmp",
        [EFFICIENCY_OPENMP_SERIAL] = "openmp_serial",
        [EFFICIENCY_OPENMP_LOAD_BALANCE] = "openmp_load_balance",
        [EFFICIENCY_OPENMP_SCHEDULING] = "openmp_scheduling",
    };
    struct field fields[EFFICIENCY_FACTOR_COUNT];
    for (int index = 0; index < EFFICIENCY_FACTOR_COUNT; index++) {
        double factor = efficiency->factors[index];
        fields[index] = (struct field){names[index], factor < 0 ? json_null() : json_real(factor)};
    }
    return value_object(fields, EFFICIENCY_FACTOR_COUNT);
}

static json_t *finding_value(const void *item)
{
    const struct finding *finding = item;
    json_t *cause = OBJECT({"rank", value_number(finding->cause_rank)},
                           {"thread", value_number(finding->cause_thread)},
                           {NULL, value_place(&finding->cause_place)});
    return OBJECT({"kind", value_text(finding->kind)}, {"title", value_text(finding->title)},
                  {"severity", value_text(finding->severity)},
                  {"cost_s", value_seconds(finding->cost_ns)},
                  {"gain_s", value_seconds(finding->gain_ns)}, {NULL, value_place(&finding->place)},
                  {"cause", cause}, {"text", value_text(finding->text)});
}

json_t *json_view_findings(const struct analysis *analysis)
{
    const struct findings *findings = analysis->findings;
    return OBJECT({"efficiency", json_view_efficiency(&analysis->efficiency)},
                  {"findings", ARRAY(findings->items, findings->count, finding_value)},
                  {"findings_withheld", value_text(findings->withheld)});
}
