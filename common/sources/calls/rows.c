#include "common/sources/calls/rows.h"

#define ROW struct call_arc_row
DEFINE_SCHEMA(call_arcs, PLACE_KEY, PLACE_COLUMNS(caller_module, caller_offset, KEY), RANK_KEY,
              REQUIRED(calls, SUM, UNIT(COUNT)), REQUIRED(self_ns, SUM, UNIT(NS)),
              REQUIRED(total_ns, SUM, UNIT(NS)));
#undef ROW
