#include "report/base/printable.h"

#include <stdbool.h>
#include <stdio.h>

void printable_copy(char *buffer, size_t size, const char *text)
{
    size_t used = 0;
    for (; *text; text++) {
        bool plain = *text >= ' ' && *text <= '~';
        if (used + (plain ? 1 : PRINTABLE_GROWTH) >= size)
            break;
        if (plain)
            buffer[used++] = *text;
        else
            used += (size_t)snprintf(buffer + used, size - used, "\\x%02x", (unsigned char)*text);
    }
    buffer[used] = '\0';
}
