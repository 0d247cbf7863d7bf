/* Exports what tells an interpreter's version and build. None of it may be called. */
#include <stdlib.h>

#define FUNCTION(name)                                                                             \
    void name(void);                                                                               \
    void name(void)                                                                                \
    {                                                                                              \
        abort();                                                                                   \
    }

FUNCTION(PyGILState_GetThisThreadState)
FUNCTION(PyThreadState_GetUnchecked)
FUNCTION(PyInterpreterState_Main)
FUNCTION(Py_IsFinalizing)
#ifdef ALSO
FUNCTION(ALSO)
#endif
#ifdef VERSION
const unsigned long Py_Version = VERSION;
#endif
/* It publishes offsets, and all are 0. */
char runtime[4096] __asm__("_PyRuntime") = "xdebugpy";

int main(void)
{
    for (volatile int count = 0; count < 60000000; count++)
        continue;
    return 0;
}
