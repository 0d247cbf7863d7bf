#include "report/base/digits.h"

#include <string.h>

struct digits digits_of(wide_int number)
{
    struct digits digits = {""};
    char *end = digits.text + sizeof digits.text, *first = end - 1;
    /* Wide division is slow, so the usual number does without. */
    for (; number > UINT64_MAX; number /= 10)
        *--first = (char)('0' + number % 10);
    uint64_t rest = (uint64_t)number;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    memmove(digits.text, first, (size_t)(end - first));
    return digits;
}

bool digits_read(const char *text, wide_int *number)
{
    const char *next = text;
    for (*number = 0; *next >= '0' && *next <= '9' && *number <= WIDE_MAX / 10; next++)
        *number = *number * 10 + (*next - '0');
    return next != text && !*next && *number <= WIDE_MAX;
}
