/* Asks after as many missing files as its argument says, in a few folders and then each in its own,
 * and then writes its result. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **words)
{
    long files = count > 1 ? strtol(words[1], NULL, 10) : 0;
    char name[64];
    for (long number = 0; number < files; number++) {
        if (number < files / 2)
            snprintf(name, sizeof name, "few/%ld/%ld", number % 4, number);
        else
            snprintf(name, sizeof name, "many/%ld/file", number);
        if (open(name, O_RDONLY) >= 0)
            return 1;
    }
    return write(creat("result", 0600), "done", 4) != 4;
}
