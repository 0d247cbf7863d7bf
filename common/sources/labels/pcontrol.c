#include "common/sources/labels/pcontrol.h"

#include "common/base/settings.h"
#include "common/core/alternate_stack.h"
#include "common/core/code/readable.h"
#include "common/core/kernel/usage.h"
#include "common/sources/labels/labels.h"
#include "common/sources/regions/nesting.h"

#include <sys/uio.h>

enum { BEGIN = 1, END = -1, MOST_TENTATIVE_DEPTH = 16 };

/* Where the kernel will not copy for us. A sanitizer must not see these loads. */
__attribute__((no_sanitize("address", "thread"))) static size_t
copy_checked(volatile char *copy, uintptr_t address, size_t bytes)
{
    size_t done = 0;
    for (; done < bytes; done++) {
        bool is_new_page = done == 0 || (address + done) % SMALLEST_PAGE_BYTES == 0;
        if (is_new_page && !page_is_readable(address + done))
            break;
        copy[done] = *(const volatile char *)(address + done);
    }
    return done;
}

/* Copies up to a page, as far as it can be read, even while another thread unmaps it. */
static size_t copy_readable(void *copy, uintptr_t address, size_t bytes)
{
    size_t first = min_u64(bytes, SMALLEST_PAGE_BYTES - address % SMALLEST_PAGE_BYTES);
    struct iovec pages[] = {{(void *)address, first}, {(void *)(address + first), bytes - first}};
    int program_errno = errno;
    long done = syscall(SYS_process_vm_readv, this_thread_id(), &(struct iovec){copy, bytes}, 1,
                        pages, COUNT_OF(pages), 0);
    if (done < 0)
        done = errno == EFAULT ? 0 : (long)copy_checked(copy, address, bytes);
    errno = program_errno;
    return (size_t)done;
}

/* The length of the text, which ends after `most_bytes` or at a null. 0 if it is no line of text.
 */
static size_t read_name(char name[REGION_NAME_BYTES], uintptr_t address, size_t most_bytes)
{
    size_t wanted = min_u64(most_bytes, REGION_NAME_BYTES), length = 0;
    size_t bytes = address >= SMALLEST_PAGE_BYTES ? copy_readable(name, address, wanted) : 0;
    while (length < bytes && (unsigned char)name[length] >= ' ')
        length++;
    return length == wanted || (length < bytes && !name[length]) ? length : 0;
}

#if defined(__x86_64__)
/* Whether all that ran since the previous call was to set the level and the count of vector
 * arguments. The second register then holds what that call left in it. */
static bool sets_only_level(const void *return_address, int level)
{
    enum { CALL = 0xe8, CALL_BYTES = 5, SET_LEVEL = 0xbf, SET_LEVEL_BYTES = 5 };
    static const struct {
        size_t count;
        unsigned char bytes[5];
    } no_vectors[] = {{2, {0x31, 0xc0}}, {2, {0xb0, 0}}, {5, {0xb8, 0, 0, 0, 0}}};
    unsigned char set_level[SET_LEVEL_BYTES] = {SET_LEVEL}, code[24], *end = code + sizeof code;
    memcpy(set_level + 1, &level, sizeof level);
    if (copy_readable(code, (uintptr_t)return_address - sizeof code, sizeof code) != sizeof code)
        return false;
    bool is_through_slot = end[-CALL_BYTES - 1] == 0xff && end[-CALL_BYTES] == 0x15;
    if (!is_through_slot && end[-CALL_BYTES] != CALL)
        return false;
    const unsigned char *call = end - CALL_BYTES - is_through_slot;
    for (size_t index = 0; index < COUNT_OF(no_vectors); index++) {
        size_t count = no_vectors[index].count;
        const unsigned char *first = call - count - SET_LEVEL_BYTES;
        bool is_level_first = first[0] == SET_LEVEL;
        if (first[-CALL_BYTES] == CALL &&
            !memcmp(is_level_first ? first : first + count, set_level, SET_LEVEL_BYTES) &&
            !memcmp(is_level_first ? call - count : first, no_vectors[index].bytes, count)) {
            /* That byte might be the middle of another instruction. */
            int32_t distance;
            memcpy(&distance, first - sizeof distance, sizeof distance);
            uintptr_t callee = (uintptr_t)return_address - (size_t)(end - first) + (size_t)distance;
            return copy_readable(code, callee, 1) == 1;
        }
    }
    return false;
}
#else
/* A call with variable arguments looks like any other here, so it may be that of a wrapper. */
static bool sets_only_level(const void *return_address, int level)
{
    (void)return_address, (void)level;
    return false;
}
#endif

static uint64_t key_of(const struct label *label)
{
    return label_key(PCONTROL_NAMES, label->tidy.hash);
}

/* Texts that are no names never end, and so must not use up the depth or the paths. */
static void begin(struct thread *thread, struct region_name text, const void *site)
{
    const struct named_region *current = named_thread_of(thread)->current;
    const struct named_path *innermost = current ? current->path : NULL;
    int tentative = 0;
    for (const struct named_path *path = innermost; path; path = path->parent)
        tentative += named_path_is_tentative(path);
    const struct label *label =
        tentative < MOST_TENTATIVE_DEPTH ? label_named(text.text, text.length, LABEL_TEXT) : NULL;
    if (!label || label == &label_past_limit)
        return;
    struct tidy_name name = {label->tidy.name, hash_add(label->tidy.hash, (uintptr_t)site),
                             NAME_TENTATIVE};
    const struct named_path *same = named_path_find(innermost, name.hash);
    bool may_be_stale_again = same && same != innermost && named_path_is_tentative(same);
    nesting_begin(thread, may_be_stale_again ? NULL : &name, key_of(label));
}

static void confirm(void *visit)
{
    named_paths_confirm(((const struct named_visit *)visit)->name_hash);
}

static void end(struct thread *thread, struct region_name text)
{
    const struct label *label = label_named(text.text, text.length, LABEL_KNOWN_TEXT);
    struct named_visit *visit = label ? nesting_find(thread, key_of(label)) : NULL;
    if (!visit)
        return;
    if (visit->entered && named_path_is_tentative(visit->entered->path))
        alternate_stack_run(confirm, visit);
    nesting_end(thread, visit);
}

static void follow(int level, uintptr_t name, size_t most_bytes, const void *return_address)
{
    if ((level != BEGIN && level != END) || !this_thread || !setting_is(SETTING_LABELS, "on"))
        return;
    char text[REGION_NAME_BYTES];
    struct region_name given = {text, read_name(text, name, most_bytes)};
    region_name_tidy(&given);
    bool may_be_name = given.length && !sets_only_level(return_address, level);
    struct thread *thread = may_be_name ? labels_thread() : NULL;
    if (thread && level == BEGIN)
        begin(thread, given, return_address);
    else if (thread)
        end(thread, given);
}

void pcontrol_label(int level, uintptr_t name, const void *return_address)
{
    follow(level, name, SIZE_MAX, return_address);
}

void pcontrol_label_fortran(int level, uintptr_t name, uint32_t length, const void *return_address)
{
    follow(level, name, length, return_address);
}
