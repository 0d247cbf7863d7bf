#include "common/core/window/openmp_control.h"

#include "common/core/process.h"
#include "common/core/window/window.h"

/* OpenMP's numbers. Those from 64 are a tool's own. */
enum { COMMAND_START = 1, COMMAND_PAUSE, COMMAND_FLUSH, COMMAND_END, COMMAND_RESET = 64 };
enum { RESULT_SUCCESS, RESULT_IGNORED };

int openmp_control(uint64_t command)
{
    switch (command) {
    case COMMAND_START:
        window_obey(WINDOW_START);
        break;
    case COMMAND_PAUSE:
        window_obey(WINDOW_STOP);
        break;
    case COMMAND_FLUSH:
        window_obey(WINDOW_DUMP);
        break;
    case COMMAND_END:
        window_stop_for_good();
        break;
    case COMMAND_RESET:
        window_obey(WINDOW_RESET);
        break;
    default:
        return RESULT_IGNORED;
    }
    bool stays_stopped = command == COMMAND_START && window_is_stopped;
    return process_is_recording() && !stays_stopped ? RESULT_SUCCESS : RESULT_IGNORED;
}
