/* The wrapper of MPI_Pcontrol, whose levels steer the profile and may name regions. */
#include "common/sources/labels/pcontrol.h"
#include "common/core/control/control.h"
#include "libmpiprof/backend/wrappers.h"

int wrap_Pcontrol(PARAMETERS_Pcontrol)
{
    static const enum control_command by_level[] = {CONTROL_STOP, CONTROL_START, CONTROL_RESET,
                                                    CONTROL_DUMP, CONTROL_DUMP};
    uint32_t level = (uint32_t)word0;
    struct call call;
    bool counted = call_enter(&call, FUNCTION_Pcontrol, RETURN_ADDRESS);
    int result = FORWARD(Pcontrol);
    if (counted)
        call_leave(&call);
    if (level < COUNT_OF(by_level))
        control_apply(by_level[level]);
    /* A Fortran binding passes no name on. */
    if (!call_context.frame)
        pcontrol_label((int)level, word1, RETURN_ADDRESS);
    pcontrol_clear_name();
    return result;
}
