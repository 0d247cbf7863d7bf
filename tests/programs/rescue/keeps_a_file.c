/* A library that opens a descriptor for itself when it is loaded, as tcmalloc's unwinder does. */
#include <fcntl.h>

__attribute__((constructor)) static void keep_a_file(void)
{
    open("/dev/zero", O_RDONLY | O_CLOEXEC);
}
