#include "libompprof/ompt/devices.h"

#include "common/core/process.h"
#include "common/core/source.h"
#include "libompprof/code/directive.h"
#include "libompprof/model/target_task.h"
#include "libompprof/ompt/address.h"
#include "libompprof/ompt/callbacks.h"
#include "libompprof/ompt/offload.h"

/* Later headers deprecate some of these, and earlier ones lack others. */
enum {
    DATA_ALLOC = 1,
    DATA_TO_DEVICE = 2,
    DATA_FROM_DEVICE = 3,
    DATA_DELETE = 4,
    DATA_TRANSFER = 7,
    DATA_MEMSET = 8,
    DATA_TRANSFER_RECT = 9,
    DATA_IS_ASYNC = 16,
    TARGET_IS_NOWAIT = 8,
};

/* The host's number is -1 or that of the devices, whatever the tool was told at its start. */
static atomic_int device_limit;

static bool is_device(int number)
{
    return number >= 0 && number < device_limit;
}

static void start_measuring(void)
{
    static atomic_bool is_measuring;
    if (LIKELY(is_measuring) || !process_is_recording())
        return;
    address_find_offload_library();
    offload_note_device();
    source_note(OFFLOAD_SOURCE, SOURCE_MEASURED, NULL);
    is_measuring = true;
}

static void on_device_initialize(int number, const char *type, ompt_device_t *device,
                                 ompt_function_lookup_t lookup, const char *documentation)
{
    (void)type, (void)device, (void)lookup, (void)documentation;
    for (int limit = device_limit; limit <= number;)
        if (atomic_compare_exchange_weak(&device_limit, &limit, number + 1))
            break;
    start_measuring();
}

/* In a target task, the runtime's address may not even be in the program. */
static void begin_target(struct recorder *self, enum target_kind kind, const void *address)
{
    struct target_task *task = target_task_current(self);
    address = task ? task->address : user_address_of_offload(self, address);
    struct target_record *record = target_at(self, kind, address);
    if (!record->has_sought_line && record->label.place.module && !task &&
        (kind == TARGET_ENTER_DATA || kind == TARGET_EXIT_DATA)) {
        record->line = directive_line(address);
        record->has_sought_line = true;
    }
    uint64_t now_ticks = clock_ticks();
    if (task)
        target_task_note_device(task, kind, now_ticks);
    target_begin(self, kind, record, now_ticks);
}

static void pass_target(ompt_target_t given, ompt_scope_endpoint_t endpoint, const void *address)
{
    static const enum target_kind kinds[] = {[ompt_target] = TARGET_REGION,
                                             [ompt_target_enter_data] = TARGET_ENTER_DATA,
                                             [ompt_target_exit_data] = TARGET_EXIT_DATA,
                                             [ompt_target_update] = TARGET_UPDATE};
    size_t kind = (size_t)given & ~(size_t)TARGET_IS_NOWAIT;
    if (kind >= COUNT_OF(kinds) || !kinds[kind])
        return;
    start_measuring();
    RECORD_EVEN_MUTED({
        if (endpoint != ompt_scope_end)
            begin_target(self, kinds[kind], address);
        if (endpoint != ompt_scope_begin)
            target_end(self, clock_ticks());
    });
}

static void record_operation(struct recorder *self, enum target_operation operation,
                             ompt_scope_endpoint_t endpoint, size_t bytes, const void *address)
{
    if (endpoint != ompt_scope_end && !target_is_open(self) && target_kind_of(operation))
        begin_target(self, target_kind_of(operation), address);
    if (!target_is_open(self))
        return;
    if (endpoint == ompt_scope_begin)
        target_begin_operation(self, operation, bytes, clock_ticks());
    else if (endpoint == ompt_scope_end)
        target_end_operation(self, operation, clock_ticks());
    else
        target_note_operation(self, operation, bytes, clock_ticks());
}

/* LLVM shows a direct copy between devices as one from a device. False for what moves no data. */
static bool find_operation(int given, int source, int destination, enum target_operation *found)
{
    switch (given) {
    case DATA_ALLOC:
        *found = OPERATION_ALLOC;
        return true;
    case DATA_DELETE:
        *found = OPERATION_FREE;
        return true;
    case DATA_MEMSET:
        *found = OPERATION_MEMSET;
        return true;
    case DATA_TO_DEVICE:
    case DATA_FROM_DEVICE:
    case DATA_TRANSFER:
    case DATA_TRANSFER_RECT: {
        bool to = given == DATA_TO_DEVICE || is_device(destination);
        bool from = given == DATA_FROM_DEVICE || is_device(source);
        *found = to && from ? OPERATION_COPY_BETWEEN_DEVICES
                 : to       ? OPERATION_COPY_TO_DEVICE
                            : OPERATION_COPY_FROM_DEVICE;
        return to || from;
    }
    default:
        return false;
    }
}

static void pass_data(ompt_scope_endpoint_t endpoint, int given, int source, int destination,
                      size_t bytes, const void *address)
{
    enum target_operation operation;
    if (!find_operation(given & ~DATA_IS_ASYNC, source, destination, &operation))
        return;
    /* The end of an asynchronous one says nothing of how long the host waited. */
    if (given & DATA_IS_ASYNC) {
        if (endpoint == ompt_scope_end)
            return;
        endpoint = ompt_scope_beginend;
    }
    start_measuring();
    RECORD_EVEN_MUTED(record_operation(self, operation, endpoint, bytes, address));
}

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                      ompt_data_t *task, ompt_data_t *target_task, ompt_data_t *target,
                      const void *address)
{
    (void)device, (void)task, (void)target_task, (void)target;
    pass_target(kind, endpoint, address);
}

static void on_old_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                          ompt_data_t *task, ompt_id_t target, const void *address)
{
    (void)device, (void)task, (void)target;
    pass_target(kind, endpoint, address);
}

// NOLINTBEGIN(readability-non-const-parameter): OMPT gives the types
static void on_data(ompt_scope_endpoint_t endpoint, ompt_data_t *target_task, ompt_data_t *target,
                    ompt_id_t *id, ompt_target_data_op_t operation, void *from, int source,
                    void *to, int destination, size_t bytes, const void *address)
{
    (void)target_task, (void)target, (void)id, (void)from, (void)to;
    pass_data(endpoint, operation, source, destination, bytes, address);
}

static void on_submit(ompt_scope_endpoint_t endpoint, ompt_data_t *target, ompt_id_t *id,
                      unsigned teams)
{
    (void)target, (void)id, (void)teams;
    RECORD_EVEN_MUTED(record_operation(self, OPERATION_KERNEL, endpoint, 0, NULL));
}
// NOLINTEND(readability-non-const-parameter)

static void on_old_data(ompt_id_t target, ompt_id_t id, ompt_target_data_op_t operation, void *from,
                        int source, void *to, int destination, size_t bytes, const void *address)
{
    (void)target, (void)id, (void)from, (void)to;
    pass_data(ompt_scope_beginend, operation, source, destination, bytes, address);
}

static void on_old_submit(ompt_id_t target, ompt_id_t id, unsigned teams)
{
    (void)target;
    on_submit(ompt_scope_beginend, NULL, &id, teams);
}

void devices_start(ompt_set_callback_t set_callback)
{
    static const struct callback pairs[][2] = {
        {CALLBACK(target_emi, ompt_callback_target_emi_t, on_target),
         CALLBACK(target, ompt_callback_target_t, on_old_target)},
        {CALLBACK(target_data_op_emi, ompt_callback_target_data_op_emi_t, on_data),
         CALLBACK(target_data_op, ompt_callback_target_data_op_t, on_old_data)},
        {CALLBACK(target_submit_emi, ompt_callback_target_submit_emi_t, on_submit),
         CALLBACK(target_submit, ompt_callback_target_submit_t, on_old_submit)},
    };
    static const struct callback initialize =
        CALLBACK(device_initialize, ompt_callback_device_initialize_t, on_device_initialize);
    set_callback(initialize.event, initialize.function);
    for (size_t index = 0; index < COUNT_OF(pairs); index++)
        if (set_callback(pairs[index][0].event, pairs[index][0].function) < ompt_set_sometimes)
            set_callback(pairs[index][1].event, pairs[index][1].function);
    /* The first event of a device replaces this. */
    if (address_find_offload_library())
        source_note(OFFLOAD_SOURCE, SOURCE_UNAVAILABLE,
                    "libomptarget showed no device, so any wait for one counts as the host's own "
                    "time; it shows them from LLVM 17, if it can load libomp.so");
}
