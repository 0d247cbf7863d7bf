#include "report/export/otf2/records.h"

#include "common/base/text.h"

#include <stdlib.h>
#include <string.h>

/* What the record of a request's end needs. Each number is 0 if it has no such part. */
struct request {
    uint64_t send, receive, collective, transfer;
    OTF2_CollectiveOp operation;
    OTF2_CommRef communicator;
    uint32_t root;
    uint64_t bytes_sent, bytes_received;
    OTF2_IoHandleRef handle;
};

/* The library refuses a time that goes back. */
static OTF2_TimeStamp at(struct record_writer *records, int64_t ns)
{
    uint64_t time = (uint64_t)(ns - records->definitions->run->origin_ns);
    return records->now = max_u64(records->now, time);
}

static struct request *start_request(struct record_writer *records, const struct trace_event *event)
{
    struct table_entry *entry = table_claim(&records->requests, event->request);
    if (entry && !entry->value)
        entry->value = calloc(1, sizeof(struct request));
    records->definitions->run->arena.out_of_memory |= !entry || !entry->value;
    return entry ? entry->value : NULL;
}

/* Empty if another thread started it, or its start is not in the archive. */
static struct request end_request(struct record_writer *records, const struct trace_event *event)
{
    struct table_entry *entry = table_probe(&records->requests, event->request);
    if (!event->request || !entry->key || !entry->value)
        return (struct request){0};
    struct request request = *(struct request *)entry->value;
    free(entry->value);
    table_vacate(&records->requests, entry);
    return request;
}

static bool has_details_of(const struct record_writer *records, const struct trace_event *event)
{
    return records->details.site == event->site && records->details.start_ns == event->start_ns;
}

static void keep_details(struct record_writer *records, const struct trace_event *event)
{
    struct call_details *details = &records->details;
    if (!has_details_of(records, event))
        *details = (struct call_details){event->site, event->start_ns, TRACE_NO_PEER, TRACE_NO_PEER,
                                         .tag = TRACE_ANY_TAG};
    details->bytes_sent += event->bytes_sent;
    details->bytes_received += event->kind == TRACE_PROBE ? 0 : event->bytes_received;
    details->path = event->path;
    if (event->kind == TRACE_COLLECTIVE || event->kind == TRACE_TRANSFER)
        return;
    bool sends = event->kind == TRACE_SEND || event->kind == TRACE_SENDING;
    if (details->to == TRACE_NO_PEER && details->from == TRACE_NO_PEER)
        details->tag = event->tag;
    int32_t *peer = sends ? &details->to : &details->from;
    *peer = *peer == TRACE_NO_PEER ? event->peer : *peer;
}

static void add_number(struct record_writer *records, enum attribute attribute, bool is_wanted,
                       uint64_t number)
{
    if (is_wanted)
        OTF2_AttributeList_AddUint64(records->attributes, attribute, number);
}

static void add_text(struct record_writer *records, enum attribute attribute, const char *text)
{
    if (text)
        OTF2_AttributeList_AddStringRef(records->attributes, attribute,
                                        define_string(records->definitions, text));
}

static bool opens_team(const struct exported_event *exported)
{
    return exported->team && exported->team->threads[0] == exported->event.thread;
}

static void write_enter(struct record_writer *records, const struct exported_event *enter)
{
    const struct trace_event *event = &enter->event;
    const struct site_definitions *site = define_site(records->definitions, event);
    OTF2_TimeStamp time = at(records, event->time_ns);
    if (opens_team(enter))
        OTF2_EvtWriter_ThreadFork(records->writer, NULL, time, OTF2_PARADIGM_OPENMP,
                                  (uint32_t)enter->team->size);
    if (enter->team)
        OTF2_EvtWriter_ThreadTeamBegin(records->writer, NULL, time,
                                       members_team(records->members, records->rank, enter->team));
    if (site->line != OTF2_UNDEFINED_SOURCE_CODE_LOCATION)
        OTF2_AttributeList_AddSourceCodeLocationRef(records->attributes, ATTRIBUTE_LINE,
                                                    site->line);
    if (site->caller != OTF2_UNDEFINED_STRING)
        OTF2_AttributeList_AddStringRef(records->attributes, ATTRIBUTE_CALLER, site->caller);
    add_number(records, ATTRIBUTE_CALLS, event->calls != 1, event->calls);
    add_text(records, ATTRIBUTE_CUT, cut_text(enter->cut));
    OTF2_EvtWriter_Enter(records->writer, records->attributes, time, site->region);
}

static void write_leave(struct record_writer *records, const struct exported_event *leave)
{
    const struct trace_event *event = &leave->event;
    struct call_details *details = &records->details;
    if (has_details_of(records, event)) {
        add_text(records, ATTRIBUTE_FILE, details->path);
        add_number(records, ATTRIBUTE_TO, details->to >= 0, (uint64_t)details->to);
        add_number(records, ATTRIBUTE_FROM, details->from >= 0, (uint64_t)details->from);
        add_number(records, ATTRIBUTE_TAG, details->tag >= 0, (uint64_t)details->tag);
        add_number(records, ATTRIBUTE_BYTES_SENT, details->bytes_sent, details->bytes_sent);
        add_number(records, ATTRIBUTE_BYTES_RECEIVED, details->bytes_received,
                   details->bytes_received);
        details->site = NULL;
    }
    add_text(records, ATTRIBUTE_CUT, cut_text(leave->cut));
    OTF2_TimeStamp time = at(records, event->time_ns);
    OTF2_EvtWriter_Leave(records->writer, records->attributes, time,
                         define_site(records->definitions, event)->region);
    if (leave->team)
        OTF2_EvtWriter_ThreadTeamEnd(records->writer, NULL, time,
                                     members_team(records->members, records->rank, leave->team));
    if (opens_team(leave))
        OTF2_EvtWriter_ThreadJoin(records->writer, NULL, time, OTF2_PARADIGM_OPENMP);
}

static void write_gap(struct record_writer *records, const struct trace_event *gap)
{
    OTF2_RegionRef region = define_gap(records->definitions);
    add_number(records, ATTRIBUTE_EVENTS, true, gap->calls);
    OTF2_EvtWriter_Enter(records->writer, records->attributes, at(records, gap->time_ns), region);
    OTF2_EvtWriter_MeasurementOnOff(records->writer, NULL, records->now, OTF2_MEASUREMENT_OFF);
    OTF2_EvtWriter_MeasurementOnOff(records->writer, NULL, at(records, gap->end_ns),
                                    OTF2_MEASUREMENT_ON);
    OTF2_EvtWriter_Leave(records->writer, NULL, records->now, region);
}

static bool gets_record(const struct exported_event *message)
{
    return message->can_be_paired && message->communicator && message->event.peer >= 0;
}

static bool write_send(struct record_writer *records, const struct exported_event *send)
{
    const struct trace_event *event = &send->event;
    if (!gets_record(send))
        return false;
    OTF2_CommRef communicator = (OTF2_CommRef)send->communicator->index;
    OTF2_TimeStamp time = at(records, event->time_ns);
    if (!event->request && !text_starts_with(event->site->name, "MPI_I")) {
        OTF2_EvtWriter_MpiSend(records->writer, NULL, time, (uint32_t)event->peer, communicator,
                               (uint32_t)event->tag, event->bytes_sent);
        return true;
    }
    uint64_t number = ++records->next_number;
    OTF2_EvtWriter_MpiIsend(records->writer, NULL, time, (uint32_t)event->peer, communicator,
                            (uint32_t)event->tag, event->bytes_sent, number);
    struct request *request = event->request ? start_request(records, event) : NULL;
    if (request)
        request->send = number;
    else
        OTF2_EvtWriter_MpiIsendComplete(records->writer, NULL, at(records, event->end_ns), number);
    return true;
}

static bool write_post(struct record_writer *records, const struct exported_event *post)
{
    struct request *request = post->event.request && post->can_be_paired && post->communicator
                                  ? start_request(records, &post->event)
                                  : NULL;
    if (request)
        OTF2_EvtWriter_MpiIrecvRequest(records->writer, NULL, at(records, post->event.time_ns),
                                       request->receive = ++records->next_number);
    return request != NULL;
}

static void write_completions(struct record_writer *records, const struct request *request)
{
    OTF2_EvtWriter *writer = records->writer;
    if (request->send)
        OTF2_EvtWriter_MpiIsendComplete(writer, NULL, records->now, request->send);
    if (request->collective)
        OTF2_EvtWriter_NonBlockingCollectiveComplete(
            writer, NULL, records->now, request->operation, request->communicator, request->root,
            request->bytes_sent, request->bytes_received, request->collective);
    if (request->transfer)
        OTF2_EvtWriter_IoOperationComplete(writer, NULL, records->now, request->handle,
                                           request->bytes_sent + request->bytes_received,
                                           request->transfer);
}

static bool write_receive(struct record_writer *records, const struct exported_event *receive)
{
    const struct trace_event *event = &receive->event;
    struct request request = end_request(records, event);
    OTF2_TimeStamp time = at(records, event->time_ns);
    write_completions(records, &request);
    if (!gets_record(receive))
        return false;
    OTF2_CommRef communicator = (OTF2_CommRef)receive->communicator->index;
    if (request.receive)
        OTF2_EvtWriter_MpiIrecv(records->writer, NULL, time, (uint32_t)event->peer, communicator,
                                (uint32_t)event->tag, event->bytes_received, request.receive);
    else
        OTF2_EvtWriter_MpiRecv(records->writer, NULL, time, (uint32_t)event->peer, communicator,
                               (uint32_t)event->tag, event->bytes_received);
    return true;
}

static void write_request_end(struct record_writer *records, const struct trace_event *event)
{
    struct request request = end_request(records, event);
    OTF2_TimeStamp time = at(records, event->time_ns);
    if (event->kind != TRACE_CANCELLED)
        write_completions(records, &request);
    else if (request.send || request.receive)
        OTF2_EvtWriter_MpiRequestCancelled(records->writer, NULL, time,
                                           request.send ? request.send : request.receive);
}

/* Between two groups, the others in the root's group do not know which rank it is. */
static uint32_t root_of(const struct record_writer *records, const struct exported_event *part)
{
    int32_t root = part->event.peer;
    if (!part->communicator->sizes[1] || root == TRACE_NO_PEER)
        return root >= 0 ? (uint32_t)root : OTF2_COLLECTIVE_ROOT_NONE;
    if (root == records->rank)
        return OTF2_COLLECTIVE_ROOT_SELF;
    return root >= 0 ? (uint32_t)root : OTF2_COLLECTIVE_ROOT_THIS_GROUP;
}

static bool write_collective(struct record_writer *records, const struct exported_event *part)
{
    const struct trace_event *event = &part->event;
    const struct collective_kind *kind = define_site(records->definitions, event)->collective;
    if (!kind || !part->can_be_paired || !part->communicator)
        return false;
    struct request whole = {.operation = kind->operation,
                            (OTF2_CommRef)part->communicator->index,
                            root_of(records, part),
                            event->bytes_sent,
                            event->bytes_received};
    OTF2_TimeStamp time = at(records, event->time_ns);
    if (!event->request && !text_starts_with_any(event->site->name, "MPI_I MPI_Comm_idup")) {
        OTF2_EvtWriter_MpiCollectiveBegin(records->writer, NULL, time);
        OTF2_EvtWriter_MpiCollectiveEnd(records->writer, NULL, at(records, event->end_ns),
                                        whole.operation, whole.communicator, whole.root,
                                        whole.bytes_sent, whole.bytes_received);
        return true;
    }
    whole.collective = ++records->next_number;
    OTF2_EvtWriter_NonBlockingCollectiveRequest(records->writer, NULL, time, whole.collective);
    struct request *request = event->request ? start_request(records, event) : NULL;
    if (request) {
        *request = whole;
    } else {
        at(records, event->end_ns);
        write_completions(records, &whole);
    }
    return true;
}

static struct request begin_transfer(struct record_writer *records, const struct trace_event *event,
                                     enum io_paradigm paradigm, OTF2_IoOperationMode mode)
{
    struct request transfer = {
        .transfer = ++records->next_number,
        .bytes_sent = mode == OTF2_IO_OPERATION_MODE_WRITE ? event->bytes_sent : 0,
        .bytes_received = mode == OTF2_IO_OPERATION_MODE_READ ? event->bytes_received : 0,
        .handle = define_handle(records->definitions, records->rank, paradigm, event->path)};
    bool is_collective = paradigm == IO_BY_MPI && (strstr(event->site->name, "_all") ||
                                                   strstr(event->site->name, "_ordered"));
    OTF2_IoOperationFlag flags = (event->request ? OTF2_IO_OPERATION_FLAG_NON_BLOCKING : 0) |
                                 (is_collective ? OTF2_IO_OPERATION_FLAG_COLLECTIVE : 0);
    OTF2_EvtWriter_IoOperationBegin(
        records->writer, NULL, at(records, event->time_ns), transfer.handle, mode, flags,
        transfer.bytes_sent + transfer.bytes_received, transfer.transfer);
    return transfer;
}

/* A call on a stream may also account for earlier calls that were inlined, and so go both ways. */
static bool write_transfer(struct record_writer *records, const struct trace_event *event)
{
    const struct exported_site *site = &records->definitions->run->sites[event->site->index];
    bool is_mpi = event->site->kind == TRACED_MPI;
    if (is_mpi && !text_starts_with(site->name, "MPI_File_"))
        return false;
    enum io_paradigm paradigm = is_mpi ? IO_BY_MPI : site->is_buffered ? IO_BY_STDIO : IO_BY_POSIX;
    const char *operation = is_mpi ? site->name : site->io_operation;
    struct request parts[3];
    size_t count = 0;
    if (event->bytes_received || strstr(operation, "read"))
        parts[count++] = begin_transfer(records, event, paradigm, OTF2_IO_OPERATION_MODE_READ);
    if (event->bytes_sent || strstr(operation, "write"))
        parts[count++] = begin_transfer(records, event, paradigm, OTF2_IO_OPERATION_MODE_WRITE);
    if (strstr(operation, "flush") || strstr(operation, "sync"))
        parts[count++] = begin_transfer(records, event, paradigm, OTF2_IO_OPERATION_MODE_FLUSH);
    at(records, event->end_ns);
    struct request *request = count && event->request ? start_request(records, event) : NULL;
    if (request) {
        *request = parts[0];
        OTF2_EvtWriter_IoOperationIssued(records->writer, NULL, records->now, request->handle,
                                         request->transfer);
    }
    for (size_t index = request != NULL; index < count; index++)
        write_completions(records, &parts[index]);
    return count > 0;
}

/* False if it has no record. */
static bool write_operation(struct record_writer *records, const struct exported_event *operation)
{
    switch (operation->event.kind) {
    case TRACE_SEND:
        return write_send(records, operation);
    case TRACE_POST_RECEIVE:
        return write_post(records, operation);
    case TRACE_RECEIVE:
        return write_receive(records, operation);
    case TRACE_COLLECTIVE:
        return write_collective(records, operation);
    case TRACE_TRANSFER:
        return write_transfer(records, &operation->event);
    case TRACE_COMPLETE:
    case TRACE_CANCELLED:
    case TRACE_FREED:
        write_request_end(records, &operation->event);
        return true;
    default:
        return false;
    }
}

void records_write(struct record_writer *records, const struct exported_event *event)
{
    enum trace_event_kind kind = event->event.kind;
    if (kind == TRACE_ENTER)
        write_enter(records, event);
    else if (kind == TRACE_LEAVE)
        write_leave(records, event);
    else if (kind == TRACE_GAP)
        write_gap(records, &event->event);
    else if (kind != TRACE_SAMPLE && !write_operation(records, event))
        keep_details(records, &event->event);
}

void records_open(struct record_writer *records)
{
    table_init(&records->requests);
}

void records_release(struct record_writer *records)
{
    for (size_t index = 0; index <= records->requests.mask; index++)
        free(records->requests.entries[index].value);
    table_release(&records->requests);
}
