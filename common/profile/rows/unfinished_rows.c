#include "common/profile/rows/unfinished_rows.h"

#define ROW struct last_call_row
DEFINE_SCHEMA(last_calls, REQUIRED(rank, KEY), REQUIRED(thread, KEY), REQUIRED(stance, KEY),
              REQUIRED(name, KEY), OPTIONAL(module, KEY), OPTIONAL(offset, KEY),
              OPTIONAL(elapsed_ns, MAX));
#undef ROW

#define ROW struct awaited_row
DEFINE_SCHEMA(awaited, REQUIRED(rank, KEY), REQUIRED(thread, KEY), OPTIONAL(peer, KEY),
              OPTIONAL(communicator, KEY), REQUIRED(any_source, KEY));
#undef ROW

#define ROW struct membership_row
DEFINE_SCHEMA(memberships, REQUIRED(communicator, KEY), REQUIRED(rank, KEY), REQUIRED(size, MAX),
              REQUIRED(collectives, MAX));
#undef ROW
