#include "common/core/process/this_process.h"

struct this_process this_process;
