#include "common/profile/openmp_rows.h"

#define ROW struct construct_row
DEFINE_SCHEMA(openmp_constructs, REQUIRED(kind, KEY), OPTIONAL(module, KEY), OPTIONAL(offset, KEY),
              REQUIRED(rank, KEY), REQUIRED(thread, KEY), REQUIRED(count, SUM),
              REQUIRED(time_ns, SUM), REQUIRED(work_ns, SUM), REQUIRED(wait_ns, SUM));
#undef ROW
