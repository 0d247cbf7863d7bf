#include "common/runtime/code/mapping.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static char *next_field(char *text)
{
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* "start-end perms offset device inode path". `mapping` still holds the line before. */
static void parse_line(char *line, struct mapping *mapping)
{
    static const char deleted[] = " (deleted)";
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
    size_t length = strlen(path), mark = sizeof deleted - 1;
    if (length > mark && strcmp(path + length - mark, deleted) == 0)
        path[length - mark] = '\0';
}

static bool find_in(int file, uintptr_t address, struct mapping *found)
{
    size_t held = 0;
    for (ssize_t added; (added = read(file, found->text + held, sizeof found->text - held)) > 0;) {
        char *line = found->text, *end = line + held + added;
        for (char *line_end; (line_end = memchr(line, '\n', (size_t)(end - line))) != NULL;
             line = line_end + 1) {
            *line_end = '\0';
            parse_line(line, found);
            if (address < found->end)
                return address >= found->start;
        }
        held = (size_t)(end - line);
        memmove(found->text, line, held);
    }
    return false;
}

static bool find_in_list(const char *path, uintptr_t address, struct mapping *found)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    found->inode = found->file_start = 0;
    bool is_mapped = find_in(file, address, found);
    close(file);
    return is_mapped;
}

bool mapping_find(uintptr_t address, struct mapping *found)
{
    /* Emulators translate only the first, which is empty once the main thread has exited. */
    return find_in_list("/proc/self/maps", address, found) ||
           find_in_list("/proc/thread-self/maps", address, found);
}
