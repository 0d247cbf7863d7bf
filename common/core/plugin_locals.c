#include "common/core/plugin_locals.h"

FAST_THREAD_LOCAL uint64_t mpi_call_room[PLUGIN_LOCAL_BYTES / 8] CORE_SYMBOL(mpi_call_room);
FAST_THREAD_LOCAL uint64_t mpi_wait_room[PLUGIN_LOCAL_BYTES / 8] CORE_SYMBOL(mpi_wait_room);
