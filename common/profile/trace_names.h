/* The names of a trace's folder, and of its files. */
#ifndef MPIPROF_PROFILE_TRACE_NAMES_H
#define MPIPROF_PROFILE_TRACE_NAMES_H

#define TRACE_FOLDER_ENDING ".trace"
#define TRACE_FILE_ENDING ".events" /* after a rank */

#endif
