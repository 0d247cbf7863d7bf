/* Makes each kind of call on files, and prints for each: its name, line, and bytes read and
 * written. Flags choose the 64-bit and fortified forms. */
#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* What a program that was built on an older glibc calls. */
int old_stat(int version, const char *path, struct stat *status) __asm__("__xstat");
int old_fstat(int version, int file, struct stat *status) __asm__("__fxstat");

/* Unknown to the compiler, which then keeps each call as it is, or checks it as it runs. */
static volatile size_t hundred = 100;
static volatile int reading = O_RDONLY;
static const char *volatile line = "a line\n";

static long tell(const char *name, int place, long result, long read, long written)
{
    if (result < 0) {
        perror(name);
        exit(1);
    }
    printf("%s %d %ld %ld\n", name, place, read, written);
    return result;
}

#define CALL(name, ...) tell(#name, __LINE__, (long)name(__VA_ARGS__), 0, 0)
#define MOVES(read, written, name, ...)                                                            \
    tell(#name, __LINE__, (long)name(__VA_ARGS__), read, written)
#define READS(bytes, ...) MOVES(bytes, 0, __VA_ARGS__)
#define WRITES(bytes, ...) MOVES(0, bytes, __VA_ARGS__)

static void transfer(void)
{
    char data[128] = "";
    struct iovec parts[] = {{data, 10}, {data, 20}};
    int file = (int)CALL(open, "posix", O_RDWR | O_CREAT, 0600);
    WRITES(100, write, file, data, hundred);
    WRITES(100, pwrite, file, data, hundred, 100);
    WRITES(30, writev, file, parts, 2);
    WRITES(30, pwritev, file, parts, 2, 200);
    WRITES(30, pwritev2, file, parts, 2, 230, 0);
    WRITES(7, dprintf, file, "%s", line);
    CALL(fsync, file);
    CALL(fdatasync, file);
    CALL(sync_file_range, file, 0, 0, SYNC_FILE_RANGE_WRITE);
    CALL(msync, mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0), 1, MS_SYNC);
    CALL(lseek, file, 0, SEEK_SET);
    READS(100, read, file, data, hundred);
    READS(30, readv, file, parts, 2);
    READS(60, pread, file, data, hundred, 200);
    READS(30, preadv, file, parts, 2, 0);
    READS(30, preadv2, file, parts, 2, 0, 0);
    int copy = (int)CALL(creat, "copy", 0600);
    MOVES(50, 50, sendfile, copy, file, NULL, 50);
    MOVES(40, 40, copy_file_range, file, NULL, copy, NULL, 40, 0);
    CALL(posix_fallocate, copy, 0, 4096);
    CALL(ftruncate, copy, 90);
    CALL(close, copy);
    CALL(close, file);
}

static void use_names(void)
{
    struct stat status;
    struct statx more;
    char name[] = "temporary-XXXXXX", text[64];
    CALL(mkdir, "folder", 0700);
    int folder = (int)CALL(open, "./folder/", reading);
    int file = (int)CALL(openat, folder, "../posix", reading);
    CALL(fstat, file, &status);
    tell("fstat", __LINE__, old_fstat(0, file, &status), 0, 0);
    tell("stat", __LINE__, old_stat(0, "posix", &status), 0, 0);
    CALL(stat, "posix", &status);
    CALL(lstat, "posix", &status);
    CALL(fstatat, folder, "../posix", &status, 0);
    CALL(statx, file, "", AT_EMPTY_PATH, STATX_SIZE, &more);
    CALL(access, "posix", R_OK);
    CALL(symlink, "copy", "link");
    CALL(readlink, "link", text, sizeof text);
    CALL(rename, "link", "folder/link");
    DIR *listing = (DIR *)CALL(opendir, "folder");
    CALL(readdir, listing);
    CALL(closedir, listing);
    CALL(unlinkat, folder, "link", 0);
    CALL(rmdir, "folder");
    int temporary = (int)CALL(mkstemp, name);
    WRITES(5, write, temporary, name, 5);
    CALL(truncate, name, 1);
    CALL(unlink, name);
}

static void print(FILE *stream, const char *format, ...)
{
    va_list rest;
    va_start(rest, format);
    WRITES(3, vfprintf, stream, format, rest);
    va_end(rest);
}

static void use_stream(void)
{
    char data[128] = "", *text = NULL;
    size_t room = 0;
    int number;
    FILE *stream = (FILE *)CALL(fopen, "stdio", "w");
    WRITES(7, fputs, line, stream);
    WRITES(7, fputs_unlocked, line, stream);
    WRITES(6, fprintf, stream, "%d ", 12345);
    print(stream, "%d\n", 42);
    WRITES(1, fputc, 'x', stream);
    WRITES(1, putc, 'y', stream);
    WRITES(100, fwrite, data, 4, hundred / 4, stream);
    WRITES(100, fwrite_unlocked, data, 1, hundred, stream);
    CALL(fflush, stream);
    stream = (FILE *)CALL(freopen, "stdio", "r", stream);
    READS(7, fgets, data, (int)hundred, stream);
    READS(7, getline, &text, &room, stream);
    READS(5, fscanf, stream, "%d", &number);   // NOLINT(cert-err34-c)
    READS(4, fscanf, stream, "%d\n", &number); // NOLINT(cert-err34-c)
    READS(1, fgetc, stream);
    READS(1, getc, stream);
    READS(100, fread, data, 1, hundred, stream);
    CALL(fseek, stream, 10, SEEK_CUR);
    READS(90, fread_unlocked, data, 1, hundred, stream);
    CALL(fclose, stream);
    free(text);
}

/* Most of these calls are inlined, and scanf() does not say what it has read. The test knows the
 * bytes from the file's size. */
static void use_buffer(void)
{
    enum { LINES = 5000 };
    FILE *stream = fopen("inlined", "w");
    for (int number = 0; number < LINES; number++) {
        fprintf(stream, "%*d", number % 1000 ? 1 : 600, number);
        for (const char *letter = " word\n"; *letter; letter++)
            putc_unlocked(*letter, stream);
    }
    fclose(stream);
    stream = fopen("inlined", "r");
    for (int number; fscanf(stream, "%d", &number) == 1;) { // NOLINT(cert-err34-c)
        ungetc(getc(stream), stream);
        while (getc_unlocked(stream) != '\n')
            continue;
    }
    fclose(stream);
}

int main(void)
{
    transfer();
    use_names();
    use_stream();
    use_buffer();
    return 0;
}
