#include "common/sources/openmp/control_tool.h"

#include "common/core/process.h"

/* OpenMP's numbers. Those from 64 are a tool's own. */
enum { COMMAND_START = 1, COMMAND_PAUSE, COMMAND_FLUSH, COMMAND_END, COMMAND_RESET = 64 };
enum { RESULT_SUCCESS, RESULT_IGNORED };

int openmp_control_tool(uint64_t command)
{
    switch (command) {
    case COMMAND_START:
        process_control(CONTROL_START);
        break;
    case COMMAND_PAUSE:
        process_control(CONTROL_STOP);
        break;
    case COMMAND_FLUSH:
        process_control(CONTROL_DUMP);
        break;
    case COMMAND_END:
        process_control(CONTROL_STOP_FOR_GOOD);
        break;
    case COMMAND_RESET:
        process_control(CONTROL_RESET);
        break;
    default:
        return RESULT_IGNORED;
    }
    bool stays_stopped = command == COMMAND_START && profiling_is_stopped;
    return process_is_recording() && !stays_stopped ? RESULT_SUCCESS : RESULT_IGNORED;
}
