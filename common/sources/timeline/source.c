/* The hooks of the timeline. */
#include "common/core/source.h"

const struct source timeline_source = {0};
