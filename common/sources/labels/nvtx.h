/* The hooks for NVTX's ranges. Each also calls that of another tool, if there is one. The interface
 * is that of nvtxDetail/nvtxTypes.h. */
#ifndef MPIPROF_SOURCES_LABELS_NVTX_H
#define MPIPROF_SOURCES_LABELS_NVTX_H

#include "common/base/compiler.h"

#define NVTX_ENTRY "InitializeInjectionNvtx2"

typedef const void *nvtx_table_getter(uint32_t table);
typedef int nvtx_entry(nvtx_table_getter *get_table);

/* What each module's copy of NVTX calls once. Returns 0 if it fails. */
int nvtx_attach(nvtx_table_getter *get_table) CORE_SYMBOL(nvtx_attach);

/* Our entry, which then calls this one of another tool first. NULL if we already stand before
 * another, or have attached with none. */
nvtx_entry *nvtx_entry_before(nvtx_entry *tools_entry) CORE_SYMBOL(nvtx_entry_before);

#endif
