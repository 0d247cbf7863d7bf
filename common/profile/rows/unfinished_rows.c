#include "common/profile/rows/unfinished_rows.h"

#define ROW struct last_call_row
DEFINE_SCHEMA_WITH(last_calls, SCHEMA_SNAPSHOT, RANK_KEY, THREAD_KEY, REQUIRED(stance, KEY),
                   REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY, OPTIONAL(elapsed_ns, MAX, UNIT(NS)));
#undef ROW

#define ROW struct awaited_row
DEFINE_SCHEMA_WITH(awaited, SCHEMA_SNAPSHOT, RANK_KEY, THREAD_KEY, OPTIONAL(peer, KEY, ROLE(PEER)),
                   OPTIONAL(communicator, KEY), REQUIRED(any_source, KEY, UNIT(FLAG)));
#undef ROW

#define ROW struct membership_row
DEFINE_SCHEMA_WITH(memberships, SCHEMA_SNAPSHOT, REQUIRED(communicator, KEY), RANK_KEY,
                   REQUIRED(size, MAX), REQUIRED(collectives, MAX, UNIT(COUNT)));
#undef ROW
