#include "common/sources/openmp/control_tool.h"

#include "common/core/process.h"

/* OpenMP's numbers. Those from 64 are a tool's own. */
enum { COMMAND_START = 1, COMMAND_PAUSE, COMMAND_FLUSH, COMMAND_END, COMMAND_RESET = 64 };
enum { RESULT_SUCCESS, RESULT_IGNORED };

int openmp_control_tool(uint64_t command)
{
    static const enum control_command commands[] = {[COMMAND_START] = CONTROL_START,
                                                    [COMMAND_PAUSE] = CONTROL_STOP,
                                                    [COMMAND_FLUSH] = CONTROL_DUMP,
                                                    [COMMAND_END] = CONTROL_STOP_FOR_GOOD};
    if (command == COMMAND_RESET)
        process_control(CONTROL_RESET);
    else if (command >= COMMAND_START && command <= COMMAND_END)
        process_control(commands[command]);
    else
        return RESULT_IGNORED;
    bool stays_stopped = command == COMMAND_START && profiling_is_stopped;
    return process_is_recording() && !stays_stopped ? RESULT_SUCCESS : RESULT_IGNORED;
}
