/* Notes the modules whose global and static variables the report is to list. */
#ifndef MPIPROF_SOURCES_HEAP_STATIC_DATA_H
#define MPIPROF_SOURCES_HEAP_STATIC_DATA_H

/* Those that are loaded now. To note one twice does no harm. The process must have started. */
void static_data_record(void);

#endif
