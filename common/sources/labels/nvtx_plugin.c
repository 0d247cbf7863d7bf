/* What NVTX loads as its tool. */
#include "common/sources/labels/nvtx.h"

EXPORTED nvtx_entry InitializeInjectionNvtx2;

int InitializeInjectionNvtx2(nvtx_table_getter *get_table)
{
    return nvtx_attach(get_table);
}
