/* Finds where threads sleep. */
#include "common/core/source.h"

const struct source sleeps_source = {0};
