/* An I/O tool for the preload. It logs each write() with a write of its own, from a large frame. */
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
ssize_t write(int file, const void *data, size_t bytes)
{
    static int log = -1;
    volatile char entry[4096] = "w";
    __typeof__(write) *next = (__typeof__(write) *)dlsym(RTLD_NEXT, "write");
    if (log < 0)
        log = open("tool.log", O_WRONLY | O_CREAT | O_APPEND, 0600);
    ssize_t result = next(file, data, bytes);
    return pwrite(log, (const char *)entry, 1, 0) == 1 ? result : -1;
}
