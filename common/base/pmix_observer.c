#include "common/base/pmix_observer.h"

void (*_Atomic pmix_observer)(const struct pmix_call *call);
