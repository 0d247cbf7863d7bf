#include "common/core/code/mapping.h"

#include "common/base/descriptor_turns.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SPELLED_NEWLINE "\\012"
#define DELETED " (deleted)"

struct lines {
    int file;
    char *text;
    size_t room, held, taken; /* in bytes; the text has one more than its room */
    bool is_cut;              /* the last line was */
};

static char *next_field(char *text)
{
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* "start-end perms offset device inode path". `mapping` still holds the line before. */
static void parse_line(char *line, struct mapping *mapping)
{
    char *permissions = next_field(line), *offset = next_field(permissions);
    char *inode = next_field(next_field(offset)), *path = next_field(inode), *after_start;
    uint64_t earlier_inode = mapping->inode;
    mapping->start = strtoumax(line, &after_start, 16);
    mapping->end = strtoumax(after_start + 1, NULL, 16);
    mapping->executable = permissions[2] == 'x';
    mapping->file_offset = strtoumax(offset, NULL, 16);
    mapping->path = path;

    /* Anonymous memory may fill the gaps between a module's segments. */
    if (!path[0])
        return;
    mapping->inode = strtoumax(inode, NULL, 10);
    if (mapping->file_offset == 0 && permissions[0] == 'r')
        mapping->file_start = mapping->start;
    else if (mapping->inode != earlier_inode)
        mapping->file_start = 0;
}

/* False at the end of the list. A line that is too long for the buffer loses its end. */
static bool read_line(struct lines *lines, char **line)
{
    char *text = lines->text;
    for (;;) {
        char *start = text + lines->taken;
        char *end = memchr(start, '\n', lines->held - lines->taken);
        bool is_rest = lines->is_cut;
        if (end || lines->held - lines->taken == lines->room) {
            lines->is_cut = !end;
            lines->taken = end ? (size_t)(end + 1 - text) : lines->held;
            *(end ? end : &text[lines->room]) = '\0';
            *line = start;
            if (!is_rest)
                return true;
            continue;
        }
        lines->held -= lines->taken;
        lines->taken = 0;
        memmove(text, start, lines->held);
        ssize_t added =
            syscall(SYS_read, lines->file, text + lines->held, lines->room - lines->held);
        if (added <= 0)
            return false;
        lines->held += (size_t)added;
    }
}

static char *put_hexadecimal(char *text, uintptr_t number)
{
    if (number >= 16)
        text = put_hexadecimal(text, number / 16);
    *text = "0123456789abcdef"[number % 16];
    return text + 1;
}

/* The link has the path's own bytes. An emulator's mappings may have none, and no process has any
 * once its main thread has exited. */
static bool read_link(struct mapping *found)
{
    char link[64];
    char *end = put_hexadecimal(stpcpy(link, "/proc/self/map_files/"), found->start);
    *put_hexadecimal(stpcpy(end, "-"), found->end) = '\0';
    ssize_t length = readlink(link, found->text, sizeof found->text - 1);
    if (length <= 0)
        return false;
    found->text[length] = '\0';
    found->path = found->text;
    return true;
}

static void restore_newlines(char *path)
{
    for (char *mark = path; (mark = strstr(mark, SPELLED_NEWLINE)) != NULL;) {
        const char *rest = mark + strlen(SPELLED_NEWLINE);
        *mark++ = '\n';
        memmove(mark, rest, strlen(rest) + 1);
    }
}

/* The list spells a newline as \012 and marks a removed file, but a name may itself hold either. */
static void restore_path(struct mapping *found, bool is_cut)
{
    bool is_unsure = is_cut || strstr(found->path, SPELLED_NEWLINE);
    if (is_unsure && !read_link(found) && access(found->path, F_OK) != 0)
        restore_newlines(found->path);
    size_t length = strlen(found->path), mark = strlen(DELETED);
    if (length > mark && strcmp(found->path + length - mark, DELETED) == 0 &&
        access(found->path, F_OK) != 0)
        found->path[length - mark] = '\0';
}

static bool find_in(int file, uintptr_t address, struct mapping *found)
{
    struct lines lines = {.file = file, .text = found->text, .room = sizeof found->text - 1};
    for (char *line; read_line(&lines, &line);) {
        parse_line(line, found);
        if (address >= found->end)
            continue;
        restore_path(found, lines.is_cut);
        return address >= found->start;
    }
    return false;
}

static bool find_in_list(const char *path, uintptr_t address, struct mapping *found)
{
    DESCRIPTOR_TURN(wait);
    /* libc's calls would wait for the handler of a cancellation that a sample has interrupted. */
    int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    found->inode = found->file_start = 0;
    bool is_mapped = find_in(file, address, found);
    syscall(SYS_close, file);
    return is_mapped;
}

bool mapping_find(uintptr_t address, struct mapping *found)
{
    /* Emulators translate only the first, which is empty once the main thread has exited. */
    return find_in_list("/proc/self/maps", address, found) ||
           find_in_list("/proc/thread-self/maps", address, found);
}
