/* Every Fortran WRITE and C++ << reaches libc from the same few places in its run-time library, so
 * the stack is walked on each such call. The general walk costs more than the call. This one keeps
 * a word for each return address, and follows only the stack and frame pointers. It checks no
 * address, as it crosses only libraries whose tables are good enough for exceptions. */
#include "common/sources/io/callers.h"

#include "common/base/text.h"
#include "common/base/unwrapped.h"
#include "common/core/code/unloading.h"
#include "common/core/module.h"
#include "common/core/unwind/walk.h"
#include "common/sources/io/mapped_table.h"
#include "common/sources/io/slow_work.h"
#include "common/sources/python/sites.h"

#if defined(__x86_64__)
enum { REGISTER_FRAME = 6 };
#else
enum { REGISTER_FRAME = 29 };
#endif

enum { MOST_STEPS = 32, MOST_KNOWN_STEPS = 16384, MOST_FRAMES = 1024, DISTANCE_BITS = 20 };

/* aarch64 may sign a return address in the bits above. */
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1)

enum step_kind {
    STEP_UNKNOWN,
    STEP_PROGRAM,
    STEP_LIBRARY, /* to be crossed */
    STEP_WRAPPER, /* the same, but as the first it is another front library's */
    STEP_NOT_PROGRAM,
    STEP_PARALLEL_BODY,
    STEP_DEAD_END,
    STEP_PYTHON,
};

union step {
    void *word;
    struct {
        uint64_t kind : 3;
        uint64_t is_from_frame_pointer : 1;
        uint64_t frame_bytes : DISTANCE_BITS;
        /* Below the caller's stack pointer. The second is 0 if the frame pointer is unchanged. */
        uint64_t return_below : DISTANCE_BITS;
        uint64_t frame_pointer_below : DISTANCE_BITS;
    };
};

static struct {
    /* Addresses in libraries, or 0: one that wraps the calls before we do, and the allocator. */
    uintptr_t earlier_tool, allocator;
    pthread_mutex_t lock;
    bool has_used_cache;
    struct walk_cache cache;
} callers;

static bool holds(const struct loaded_code *code, uintptr_t address)
{
    return address >= code->start && address < code->end;
}

static const struct loaded_code *watched_code_before(uintptr_t return_address)
{
    const struct loaded_code *code = code_map_find(return_address - 1, NULL);
    if (code)
        unloading_watch(code->start, code->end - code->start);
    return code;
}

struct place io_place_of(uintptr_t return_address)
{
    const struct place *stand_in = module_stand_in(return_address - 1);
    if (stand_in)
        return *stand_in;
    const struct loaded_code *code = watched_code_before(return_address);
    return code ? (struct place){return_address - 1 - code->bias, code->module} : (struct place){0};
}

/* A runtime calls libc by name, and the program's code through a pointer. */
static bool follows_call_by_name(uintptr_t return_address, const struct loaded_code *code)
{
#if defined(__x86_64__)
    enum { CALL = 0xe8, INDIRECT = 0xff, THROUGH_TABLE = 0x15, LONGEST = 6 };
    const unsigned char *after = (const unsigned char *)return_address;
    if (return_address - code->start < LONGEST)
        return false;
    int32_t distance;
    memcpy(&distance, after - sizeof distance, sizeof distance);
    uintptr_t target = return_address + (uintptr_t)(intptr_t)distance;
    return (after[-5] == CALL && holds(code, target)) ||
           (after[-6] == INDIRECT && after[-5] == THROUGH_TABLE);
#else
    enum { BRANCH_WITH_LINK = 0x25, OPCODE_SHIFT = 26 };
    (void)code;
    return ((const uint32_t *)return_address)[-1] >> OPCODE_SHIFT == BRANCH_WITH_LINK;
#endif
}

static bool fits(int64_t distance)
{
    return distance >= 0 && distance < 1 << DISTANCE_BITS;
}

static union step step_across(const struct frame_rule *rule, enum step_kind kind)
{
    bool saves_frame_pointer = rule->rules[REGISTER_FRAME] == RULE_AT_OFFSET;
    int64_t return_below = -(int64_t)rule->operands[REGISTER_RETURN];
    int64_t frame_pointer_below =
        saves_frame_pointer ? -(int64_t)rule->operands[REGISTER_FRAME] : 0;
    if ((rule->cfa_register != REGISTER_SP && rule->cfa_register != REGISTER_FRAME) ||
        rule->is_signal_frame || rule->rules[REGISTER_RETURN] != RULE_AT_OFFSET ||
        (!saves_frame_pointer && rule->rules[REGISTER_FRAME] != RULE_UNCHANGED) ||
        !fits(rule->cfa_operand) || !fits(return_below) || !fits(frame_pointer_below))
        return (union step){.kind = kind == STEP_WRAPPER ? STEP_NOT_PROGRAM : STEP_DEAD_END};
    return (union step){.kind = kind,
                        .is_from_frame_pointer = rule->cfa_register == REGISTER_FRAME,
                        .frame_bytes = (uint64_t)rule->cfa_operand,
                        .return_below = (uint64_t)return_below,
                        .frame_pointer_below = (uint64_t)frame_pointer_below};
}

static enum step_kind kind_of(uintptr_t return_address, const struct loaded_code *code)
{
    if (code->owner == OWNER_FRONT)
        return STEP_WRAPPER;
    if (code->owner == OWNER_SYSTEM || holds(code, callers.earlier_tool))
        return STEP_LIBRARY;
    if (python_makes_io_calls(code))
        return STEP_PYTHON;
    if (code->owner == OWNER_PROGRAM &&
        !text_starts_with(text_base_name(module_path(code->module)), "libomptarget"))
        return STEP_PROGRAM;
    return follows_call_by_name(return_address, code) ? STEP_NOT_PROGRAM : STEP_PARALLEL_BODY;
}

static union step work_out_step(uintptr_t return_address)
{
    const struct loaded_code *code = watched_code_before(return_address);
    if (!code)
        return (union step){.kind = STEP_PROGRAM};
    struct frame_entry entry;
    struct frame_rule rule;
    if (!code->unwind_index || !eh_frame_find(code->unwind_index, return_address - 1, &entry) ||
        !frame_rule_at(&entry, return_address - 1, &rule))
        rule = (struct frame_rule){.cfa_register = CFA_BY_EXPRESSION};
    enum step_kind kind = kind_of(return_address, code);
    if (kind == STEP_LIBRARY || kind == STEP_WRAPPER)
        return step_across(&rule, kind);
    /* _start is the program's in name only. */
    return (union step){.kind = rule.rules[REGISTER_RETURN] == RULE_LOST ? STEP_DEAD_END : kind};
}

struct lesson {
    struct table *steps;
    uintptr_t return_address;
    union step step;
};

static void learn(void *argument)
{
    struct lesson *lesson = argument;
    lesson->step = work_out_step(lesson->return_address);
    mapped_table_put(lesson->steps, lesson->return_address, lesson->step.word);
}

static COLD union step learn_step(struct table *steps, uintptr_t return_address)
{
    struct lesson lesson = {steps, return_address, {.kind = STEP_DEAD_END}};
    if (return_address && steps->count < MOST_KNOWN_STEPS)
        io_run_slowly(learn, &lesson);
    return lesson.step;
}

/* Out of the sanitizers' sight: these words belong to other functions. */
__attribute__((no_sanitize("address", "thread"))) uintptr_t io_caller_of(const struct io_call *call,
                                                                         struct table *steps)
{
    uintptr_t address = call->return_address;
    uintptr_t stack_pointer = call->stack_pointer, frame_pointer = call->frame_pointer;
    for (int depth = 0; depth < MOST_STEPS; depth++) {
        union step step = {table_find(steps, address)};
        if (UNLIKELY(step.kind == STEP_UNKNOWN))
            step = learn_step(steps, address);
        if (step.kind == STEP_PROGRAM)
            return address;
        if (UNLIKELY(step.kind != STEP_LIBRARY)) {
            if (step.kind == STEP_NOT_PROGRAM || (step.kind == STEP_WRAPPER && depth == 0))
                return IO_CALLER_NOT_PROGRAM;
            if (step.kind == STEP_PARALLEL_BODY)
                return IO_CALLER_PARALLEL_BODY;
            if (step.kind == STEP_PYTHON)
                return python_site_of_io_call(address);
            if (step.kind == STEP_DEAD_END)
                break;
        }
        uintptr_t top =
            (step.is_from_frame_pointer ? frame_pointer : stack_pointer) + step.frame_bytes;
        if (UNLIKELY(top <= stack_pointer))
            break;
        stack_pointer = top;
        address = *(const uintptr_t *)(top - step.return_below) & ADDRESS_BITS;
        if (step.frame_pointer_below)
            frame_pointer = *(const uintptr_t *)(top - step.frame_pointer_below);
    }
    /* Still in the call, but not the key that the library's next call is first looked up by. */
    return call->return_address - 1;
}

struct inspection {
    struct registers registers;
    uintptr_t outer;
    enum io_setting setting;
};

static enum io_setting walk_to_start(struct walk *walk, uintptr_t outer)
{
    for (int depth = 0; depth < MOST_FRAMES; depth++) {
        uintptr_t bottom = walk->registers.values[REGISTER_SP];
        const struct loaded_code *code = walk->frame.code;
        /* libc's own allocator calls none of our wrappers. */
        if (!outer && code && code->owner != OWNER_SYSTEM && holds(code, callers.allocator))
            return IO_IN_UNSAFE_CODE;
        if (!walk_next(walk)) {
            /* The kernel's return from a handler has no unwind table on aarch64. */
            bool is_in_doubt = outer > bottom || (code && code->owner == OWNER_SYSTEM);
            return !walk->is_complete && is_in_doubt ? IO_IN_UNSAFE_CODE : IO_IN_ORDINARY_CODE;
        }
        /* Other frames have the address of the byte before. */
        if (walk->frame.address == walk->registers.values[REGISTER_PC])
            return IO_IN_UNSAFE_CODE;
        if (outer >= bottom && outer < walk->registers.values[REGISTER_SP] && code &&
            code->owner == OWNER_FRONT)
            return IO_IN_OUTER_CALL;
    }
    return IO_IN_ORDINARY_CODE;
}

static void inspect(void *argument)
{
    struct inspection *inspection = argument;
    struct walk walk;
    walk.registers = inspection->registers;
    pthread_mutex_lock(&callers.lock);
    callers.has_used_cache = true;
    walk_begin(&walk, &callers.cache);
    inspection->setting = walk_to_start(&walk, inspection->outer);
    pthread_mutex_unlock(&callers.lock);
}

enum io_setting io_setting_of_call(const struct io_call *outer)
{
    struct inspection inspection;
    inspection.outer = (uintptr_t)outer;
    registers_from_here(&inspection.registers);
    io_run_slowly(inspect, &inspection);
    return inspection.setting;
}

/* What is linked into the program cannot be told from it. */
static uintptr_t find_in_library(const char *function)
{
    void *first = libc_dlsym(RTLD_DEFAULT, function);
    struct link_map *module = NULL;
    Dl_info info;
    bool is_in_library = dladdr1(first, &info, (void **)&module, RTLD_DL_LINKMAP) && module->l_prev;
    return is_in_library ? (uintptr_t)first : 0;
}

void io_callers_open(void)
{
    /* The child of a fork has one, which names code by its parent's map. */
    if (callers.has_used_cache)
        memset(&callers.cache, 0, sizeof callers.cache);
    pthread_mutex_init(&callers.lock, NULL);
    callers.earlier_tool = find_in_library("write");
    callers.allocator = find_in_library("malloc");
}
