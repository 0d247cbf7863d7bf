/* Wraps mmap() as some memory tools do, by asking libc's handle for the real one. */
#include <dlfcn.h>
#include <stddef.h>
#include <sys/types.h>

typedef void *mapper(void *address, size_t bytes, int access, int flags, int file, off_t offset);
mapper mmap;

static mapper *real_mmap(void)
{
    return (mapper *)dlsym(dlopen("libc.so.6", RTLD_LAZY), "mmap");
}

void *mmap(void *address, size_t bytes, int access, int flags, int file, off_t offset)
{
    return real_mmap()(address, bytes, access, flags, file, offset);
}

int main(void)
{
    return !real_mmap();
}
