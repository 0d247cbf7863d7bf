/* Encodes the two kinds of field that profile.proto uses, which is too little to need a library. */
#ifndef MPIPROF_REPORT_EXPORT_PROTOBUF_H
#define MPIPROF_REPORT_EXPORT_PROTOBUF_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Bytes in memory. Whatever is written to the stream becomes part of them. It must not move. */
struct protobuf {
    FILE *stream; /* NULL once memory has run out */
    char *bytes;
    size_t size;
};

void protobuf_open(struct protobuf *message);

/* Ends the writing. False if memory ran out; the bytes need freeing in both cases. */
bool protobuf_close(struct protobuf *message);

/* An item of a packed list. */
void protobuf_add_item(struct protobuf *message, uint64_t value);

void protobuf_add_number(struct protobuf *message, int field, uint64_t value);

/* Adds an open message, a packed list or a string, and frees it. */
void protobuf_add_part(struct protobuf *message, int field, struct protobuf *part);

#endif
