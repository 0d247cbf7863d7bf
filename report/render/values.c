#include "report/render/values.h"

#include "common/base/clock.h"
#include "common/profile/rows/job_rows.h"
#include "report/base/legible.h"

#include <stdlib.h>
#include <string.h>

json_t *value_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    if (value || !text)
        return value;
    size_t size = PRINTABLE_GROWTH * strlen(text) + 1;
    char *spelled = malloc(size);
    if (!spelled)
        return NULL;
    printable_copy(spelled, size, text);
    value = json_string(spelled);
    free(spelled);
    return value;
}

json_t *value_number(wide_int number)
{
    if (number > INT64_MAX)
        return json_real((double)number);
    return number == UNKNOWN ? json_null() : json_integer((json_int_t)number);
}

json_t *value_rank(int64_t rank)
{
    return value_number(rank == OTHER_RANKS ? UNKNOWN : rank);
}

json_t *value_seconds(wide_int ns)
{
    return ns == UNKNOWN ? json_null() : json_real((double)ns / NS_PER_S);
}

json_t *value_object(const struct field *fields, size_t count)
{
    json_t *object = json_object();
    bool failed = false;
    for (size_t index = 0; index < count; index++) {
        const struct field *field = &fields[index];
        failed |= (field->name ? json_object_set(object, field->name, field->value)
                               : json_object_update(object, field->value)) != 0;
        json_decref(field->value);
    }
    if (!failed)
        return object;
    json_decref(object);
    return NULL;
}

json_t *value_append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *value_array(const void *items, size_t count, size_t item_bytes,
                    json_t *(*convert)(const void *item))
{
    json_t *array = json_array();
    for (size_t index = 0; array && index < count; index++)
        array = value_append(array, convert((const char *)items + index * item_bytes));
    return array;
}
