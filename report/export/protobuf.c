#include "report/export/protobuf.h"

#include <stdlib.h>

enum { WIRE_VARINT = 0, WIRE_LENGTH = 2 };

void protobuf_open(struct protobuf *message)
{
    *message = (struct protobuf){0};
    message->stream = open_memstream(&message->bytes, &message->size);
}

bool protobuf_close(struct protobuf *message)
{
    if (!message->stream)
        return false;
    bool failed = ferror(message->stream);
    failed |= fclose(message->stream) != 0;
    message->stream = NULL;
    return !failed && message->bytes;
}

void protobuf_add_item(struct protobuf *message, uint64_t value)
{
    if (!message->stream)
        return;
    for (; value >= 0x80; value >>= 7)
        fputc((int)(value & 0x7f) | 0x80, message->stream);
    fputc((int)value, message->stream);
}

void protobuf_add_number(struct protobuf *message, int field, uint64_t value)
{
    protobuf_add_item(message, (uint64_t)field << 3 | WIRE_VARINT);
    protobuf_add_item(message, value);
}

void protobuf_add_part(struct protobuf *message, int field, struct protobuf *part)
{
    if (protobuf_close(part) && message->stream) {
        protobuf_add_item(message, (uint64_t)field << 3 | WIRE_LENGTH);
        protobuf_add_item(message, part->size);
        fwrite(part->bytes, 1, part->size, message->stream);
    } else {
        protobuf_close(message);
    }
    free(part->bytes);
}
