#include "common/core/source.h"

const struct source io_source = {0};
