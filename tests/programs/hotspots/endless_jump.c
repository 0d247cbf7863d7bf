/* Spends its time in the jump to a library function. Some processors never take an interrupt at a
 * jump that is passed once, so this one is made to lead to itself until a timer ends it. */
#include <link.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

extern char __executable_start[]; // NOLINT(bugprone-reserved-identifier): the linker's name

static sigjmp_buf way_out;

static void leave(int number)
{
    siglongjmp(way_out, number); // NOLINT(bugprone-signal-handler): only the jump is interrupted
}

static void *table(long tag)
{
    const Elf64_Dyn *entry = _DYNAMIC;
    while (entry->d_tag != tag)
        entry++;
    return (void *)entry->d_un.d_ptr;
}

static void **slot_of(const char *function)
{
    const Elf64_Sym *symbols = table(DT_SYMTAB);
    const char *names = table(DT_STRTAB);
    const Elf64_Rela *relocation = table(DT_JMPREL);
    while (strcmp(names + symbols[ELF64_R_SYM(relocation->r_info)].st_name, function) != 0)
        relocation++;
    return (void **)(__executable_start + relocation->r_offset);
}

int main(void)
{
    void *jump;
    __asm__("lea labs@PLT(%%rip), %0" : "=r"(jump));
    *slot_of("labs") = jump;
    signal(SIGVTALRM, leave);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 200000}, NULL);
    return sigsetjmp(way_out, 1) ? 0 : (int)labs(1);
}
