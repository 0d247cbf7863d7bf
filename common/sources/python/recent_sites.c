#include "common/sources/python/recent_sites.h"

#include "common/sources/python/frames.h"

#include <string.h>

enum { RECENT_BITS = 8, MOST_COPIED_BYTES = 224 };

enum object { OBJECT_NAME, OBJECT_LINE_TABLE, OBJECT_FILE, OBJECT_COUNT };

struct position {
    const char *code;    /* NULL if no Python code runs */
    int32_t instruction; /* its index, or the low half of its address */
};

struct recent_site {
    alignas(CACHE_LINE_BYTES) const char *code;
    int32_t instruction, first_line;
    const void *site;
    /* Each is a str or a bytes. Its hash stands for its data, if Python has worked that out. */
    struct object_copy {
        uintptr_t address;
        uint64_t hash;
        uint32_t length;
        uint32_t bytes; /* of `data` */
    } objects[OBJECT_COUNT];
    char data[OBJECT_COUNT][MOST_COPIED_BYTES]; /* from STRING_STATE */
};

/* The interpreter has pushed most of our memory out of the cache by each call, so this has its own
 * copy of all that a call needs. */
struct recent_sites {
    uintptr_t mpi4py_start, mpi4py_bytes;
    uintptr_t (*own_thread)(void);
    struct python_layout layout;
    bool is_main_thread;
    struct recent_site sites[1 << RECENT_BITS];
};

FAST_THREAD_LOCAL struct python_note python_note;

static _Atomic uintptr_t mpi4py_start, mpi4py_bytes;

ALWAYS_INLINE const char *pointer_at(const char *view)
{
    return (const char *)word_at(view); // NOLINT(performance-no-int-to-ptr)
}

ALWAYS_INLINE struct position position_now(const struct recent_sites *recent)
{
    const struct python_layout *layout = &recent->layout;
    const char *thread = (const char *)recent->own_thread(); // NOLINT(performance-no-int-to-ptr)
    if (UNLIKELY(!thread))
        return (struct position){0};
    const char *frame = pointer_at(
        layout->thread_frame ? thread + layout->thread_frame
                             : pointer_at(thread + layout->thread_c_frame) + layout->c_frame_frame);
    if (UNLIKELY(!frame))
        return (struct position){0};
    const char *code = pointer_at(frame + layout->frame_code);
    return (struct position){code - ((uintptr_t)code & REFERENCE_TAGS),
                             int_at(frame + layout->frame_instruction)};
}

ALWAYS_INLINE struct recent_site *slot_of(struct recent_sites *recent, struct position position)
{
    uint64_t key = (uintptr_t)position.code + (uint32_t)position.instruction;
    return &recent->sites[key * GOLDEN_MULTIPLIER >> (64 - RECENT_BITS)];
}

/* Objects with the same length and first byte of state are as large as each other. */
ALWAYS_INLINE bool is_unchanged(const struct recent_site *site, enum object which,
                                const char *member)
{
    const struct object_copy *copy = &site->objects[which];
    const char *object = pointer_at(member);
    return LIKELY((uintptr_t)object == copy->address &&
                  word_at(object + OBJECT_HASH) == copy->hash) &&
           (!copy->bytes || (word_at(object + OBJECT_LENGTH) == copy->length &&
                             object[STRING_STATE] == site->data[which][0] &&
                             memcmp(object + STRING_STATE, site->data[which], copy->bytes) == 0));
}

void python_note_call(const void *return_address)
{
    struct recent_sites *recent = python_note.recent;
    python_note.return_address = NULL;
    if (UNLIKELY(!recent ||
                 (uintptr_t)return_address - recent->mpi4py_start > recent->mpi4py_bytes ||
                 !(recent->is_main_thread || python_may_read_own_frames(python_interpreter))))
        return;
    const struct python_layout *layout = &recent->layout;
    struct position position = position_now(recent);
    const struct recent_site *site = slot_of(recent, position);
    if (LIKELY(position.code && site->code == position.code &&
               site->instruction == position.instruction &&
               site->first_line == int_at(position.code + layout->code_first_line) &&
               is_unchanged(site, OBJECT_NAME, position.code + layout->code_name) &&
               is_unchanged(site, OBJECT_LINE_TABLE, position.code + layout->code_line_table) &&
               is_unchanged(site, OBJECT_FILE, position.code + layout->code_file))) {
        python_note.return_address = return_address;
        python_note.site = site->site;
    }
}

/* `end` is where the object's data ends. False if that does not fit. */
static bool copy_object(struct recent_site *site, enum object which, const char *object, size_t end)
{
    uint64_t hash = word_at(object + OBJECT_HASH);
    size_t bytes = hash == NO_HASH ? end - STRING_STATE : 0;
    if (bytes > MOST_COPIED_BYTES)
        return false;
    site->objects[which] = (struct object_copy){
        (uintptr_t)object, hash, (uint32_t)word_at(object + OBJECT_LENGTH), (uint32_t)bytes};
    memcpy(site->data[which], object + STRING_STATE, bytes);
    return true;
}

static bool copy_string(struct recent_site *site, enum object which, const char *member,
                        const struct python_layout *layout)
{
    const char *string = pointer_at(member);
    unsigned state = byte_at(string + STRING_STATE);
    size_t start = state & STRING_IS_ASCII ? layout->ascii_data : layout->compact_data;
    size_t width = state >> STRING_WIDTH_SHIFT & STRING_WIDTH_MASK;
    return (state & STRING_IS_COMPACT) &&
           copy_object(site, which, string, start + word_at(string + OBJECT_LENGTH) * width);
}

/* Of a long table, the address and length must make up for the rest. */
static bool copy_line_table(struct recent_site *site, const char *member)
{
    _Static_assert(BYTES_DATA == STRING_STATE, "both are copied from there");
    const char *table = pointer_at(member);
    return copy_object(site, OBJECT_LINE_TABLE, table,
                       BYTES_DATA + min_u64(word_at(table + OBJECT_LENGTH), MOST_COPIED_BYTES));
}

/* A later thread takes over the memory, along with the thread's records. */
static struct recent_sites *open_recent_sites(void)
{
    if (!SOURCE_DATA(this_thread, python))
        SOURCE_DATA(this_thread, python) = memory_map(sizeof(struct recent_sites));
    struct recent_sites *recent = SOURCE_DATA(this_thread, python);
    if (!recent)
        return NULL;
    recent->mpi4py_bytes = mpi4py_bytes;
    recent->mpi4py_start = mpi4py_start;
    recent->own_thread = python_interpreter->own_thread;
    recent->layout = python_interpreter->layout;
    recent->is_main_thread = python_is_main_thread();
    return recent;
}

void python_remember_site(const void *line)
{
    if (!python_note.recent && this_thread && python_uses_mpi4py())
        python_note.recent = open_recent_sites();
    struct recent_sites *recent = python_note.recent;
    struct position position = recent ? position_now(recent) : (struct position){0};
    if (!position.code)
        return;
    const struct python_layout *layout = &recent->layout;
    struct recent_site *site = slot_of(recent, position);
    bool fits = copy_string(site, OBJECT_FILE, position.code + layout->code_file, layout) &&
                copy_string(site, OBJECT_NAME, position.code + layout->code_name, layout) &&
                copy_line_table(site, position.code + layout->code_line_table);
    site->code = fits ? position.code : NULL;
    site->instruction = position.instruction;
    site->first_line = int_at(position.code + layout->code_first_line);
    site->site = line;
}

void python_set_mpi4py_code(uintptr_t start, uintptr_t end)
{
    mpi4py_start = start;
    mpi4py_bytes = end - start;
}

bool python_uses_mpi4py(void)
{
    return mpi4py_bytes != 0;
}

void python_forget_recent_sites(void)
{
    python_note = (struct python_note){0};
}
