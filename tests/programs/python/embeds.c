/* Runs a script in an interpreter of its own. With LOADED, the argument is a library to load. */
#include <dlfcn.h>
#include <stddef.h>

static const char script[] = "import time\n"
                             "def embedded():\n"
                             "    while time.thread_time() < start + 0.15:\n"
                             "        sum(range(20000))\n"
                             "start = time.thread_time()\n"
                             "embedded()\n"
                             "open('made', 'w').close()\n";

#ifndef LOADED
void Py_Initialize(void);
int PyRun_SimpleStringFlags(const char *text, void *flags);
int Py_FinalizeEx(void);
#endif

int main(int argc, char **argv)
{
#ifdef LOADED
    void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library)
        return 1;
    void (*Py_Initialize)(void) = dlsym(library, "Py_Initialize");
    int (*PyRun_SimpleStringFlags)(const char *, void *) =
        dlsym(library, "PyRun_SimpleStringFlags");
    int (*Py_FinalizeEx)(void) = dlsym(library, "Py_FinalizeEx");
#else
    (void)argc, (void)argv;
#endif
    Py_Initialize();
    int status = PyRun_SimpleStringFlags(script, NULL); /* @run */
    status |= Py_FinalizeEx();
#ifdef LOADED
    status |= dlclose(library);
#endif
    /* Samples go on, with no interpreter. */
    for (volatile int count = 0; count < 30000000; count++)
        continue;
    return status;
}
