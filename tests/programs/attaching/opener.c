/* Opens each library that it is given, privately, and then runs the main() of each. The variables
 * NOW and DEEPBIND add those flags. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int flags = (getenv("NOW") ? RTLD_NOW : RTLD_LAZY) | (getenv("DEEPBIND") ? RTLD_DEEPBIND : 0);
    for (int index = 1; index < argc; index++)
        if (!dlopen(argv[index], flags))
            return puts(dlerror());
    int status = 0;
    for (int index = 1; index < argc; index++)
        status |= ((int (*)(int, char **))dlsym(dlopen(argv[index], flags), "main"))(1, argv);
    return status;
}
