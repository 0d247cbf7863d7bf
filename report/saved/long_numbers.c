#include "report/saved/long_numbers.h"

#include "common/base/compiler.h"

static bool is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_in_number(int byte)
{
    return is_digit(byte) || byte == '.' || byte == 'e' || byte == 'E' || byte == '-' ||
           byte == '+';
}

static int read_byte(struct long_numbers *filter)
{
    int byte = filter->before = filter->read(filter->source);
    if (filter->in_escape)
        filter->in_escape = false;
    else if (byte == '"')
        filter->in_string = !filter->in_string;
    else
        filter->in_escape = filter->in_string && byte == '\\';
    return byte;
}

/* Reads the digits that start with `byte`, and the byte after them. */
static void read_ahead(struct long_numbers *filter, int byte)
{
    size_t end = 0;
    filter->waiting[end++] = '"';
    for (; is_digit(byte) && end + 2 < COUNT_OF(filter->waiting); byte = read_byte(filter))
        filter->waiting[end++] = byte;
    bool is_quoted = end - 1 >= LONG_NUMBER_DIGITS && !is_in_number(byte);
    if (is_quoted)
        filter->waiting[end++] = '"';
    filter->waiting[end++] = byte;
    filter->next = is_quoted ? 0 : 1;
    filter->count = end;
}

int long_numbers_next(struct long_numbers *filter)
{
    if (filter->next == filter->count) {
        bool may_start = !filter->in_string && !is_in_number(filter->before);
        int byte = read_byte(filter);
        if (!may_start || !is_digit(byte))
            return byte;
        read_ahead(filter, byte);
    }
    return filter->waiting[filter->next++];
}
