/* Uses files in the ways that a wrapper could break or miscount. Each habit has files of its own,
 * and checks what the program itself can see. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d failed\n", __LINE__), _exit(1)))

enum { NAP_US = 150000 };

static int create(const char *name)
{
    int file = open(name, O_RDWR | O_CREAT, 0600);
    CHECK(file >= 0);
    return file;
}

static void put(int file, size_t bytes)
{
    static const char zeros[1024];
    CHECK(write(file, zeros, bytes) == (ssize_t)bytes);
}

/* Runs before any library's constructor. */
static void use_files_early(void)
{
    int file = create("early");
    put(file, 1);
    CHECK(syscall(SYS_close, -1) == -1 && errno == EBADF && dup2(file, 50) == 50);
}
__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = use_files_early;

static void keep_errno(void)
{
    char data[64];
    errno = EDOM;
    int file = create("errno");
    put(file, 10);
    CHECK(pread(file, data, sizeof data, 3) == 7 && close(file) == 0 && errno == EDOM);
    CHECK(read(file, data, 1) == -1 && errno == EBADF);
    CHECK(open("missing", O_RDONLY) == -1 && errno == ENOENT);
    const char *unreadable = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(open(unreadable, O_RDONLY) == -1 && errno == EFAULT);
    static char long_name[2 * PATH_MAX];
    CHECK(unlink(memset(long_name, 'x', sizeof long_name - 1)) == -1 && errno == ENAMETOOLONG);
    FILE *stream = fopen("percent-m", "w");
    errno = ENOENT;
    CHECK(fprintf(stream, "%m") == (int)strlen(strerror(ENOENT)) && errno == ENOENT);
    fclose(stream);
}

static void use_what_is_no_file(void)
{
    int ends[2];
    char data[16], *text;
    size_t length;
    CHECK(pipe(ends) == 0);
    put(ends[1], 1);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    put(ends[1], 1);
    put(open("/dev/null", O_WRONLY), 1);
    CHECK(read(open("/proc/self/stat", O_RDONLY), data, sizeof data) > 0);
    put(memfd_create("memory", 0), 1);
    snprintf(data, sizeof data, "/io-%d", (int)getpid());
    put(shm_open(data, O_RDWR | O_CREAT, 0600), 1);
    shm_unlink(data);
    CHECK(mkfifo("fifo", 0600) == 0);
    put(open("fifo", O_RDWR), 1);
    FILE *stream = open_memstream(&text, &length);
    CHECK(fprintf(stream, "%d", 12) == 2 && fclose(stream) == 0);
    free(text);
}

static int open_unseen(const char *name)
{
    return (int)syscall(SYS_openat, AT_FDCWD, name, O_RDWR | O_CREAT, 0600);
}

static void close_by_instruction(long file)
{
#if defined(__x86_64__)
    long number = SYS_close;
    __asm__ volatile("syscall" : "+a"(number) : "D"(file) : "rcx", "r11", "memory");
#else
    register long first __asm__("x0") = file, number __asm__("x8") = SYS_close;
    __asm__ volatile("svc 0" : "+r"(first) : "r"(number) : "memory");
#endif
}

/* "closed" is never written, and each of its successors once. */
static void reuse_descriptors(void)
{
    int file = create("closed");
    CHECK(syscall(SYS_close, file) == 0 && open_unseen("after-syscall") == file);
    put(file, 1);
    file = create("closed");
    CHECK(fclose(fdopen(file, "w")) == 0 && open_unseen("after-fclose") == file);
    put(file, 1);
    file = create("closed");
#if __GLIBC_PREREQ(2, 34)
    closefrom(file);
#else
    close(file);
#endif
    CHECK(open_unseen("after-closefrom") == file);
    put(file, 1);
    file = create("closed");
    close_by_instruction(file);
    CHECK(open_unseen("after-instruction") == file);
    usleep(25000);
    put(file, 1);
    file = create("closed");
    CHECK(dup2(create("after-dup2"), file) == file);
    put(fcntl(file, F_DUPFD, 2000) >= 0 ? 2000 : dup(file), 1);
}

static void wait_for(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void make_children(void)
{
    int file = create("parent");
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork)
    pid_t child = vfork();
    if (child == 0) {
        dup2(create("child"), file);
        put(file, 100);
        close(file);
        _exit(0);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork)
    wait_for(child);
    put(file, 1);
    for (int is_raw = 0; is_raw <= 1; is_raw++) {
        child = is_raw ? (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork();
        if (child == 0) {
            put(file, 100);
            _exit(0);
        }
        wait_for(child);
    }
    put(file, 1);
}

static int left_file;

static void nap_and_write(void *unused)
{
    (void)unused;
    usleep(NAP_US);
    put(left_file, 1);
}

static void *be_cancelled(void *unused)
{
    pthread_cleanup_push(nap_and_write, NULL);
    pthread_cancel(pthread_self());
    fsync(left_file); /* @cancelled */
    CHECK(!"cancelled");
    pthread_cleanup_pop(0);
    return unused;
}

static sigjmp_buf way_out;

static void jump_out(int number)
{
    siglongjmp(way_out, number);
}

/* The naps that follow the calls are no I/O. */
static void leave_calls(void)
{
    left_file = create("left");
    pthread_t thread;
    void *result;
    CHECK(pthread_create(&thread, NULL, be_cancelled, NULL) == 0);

    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 30, limit.rlim_max});
    signal(SIGXFSZ, jump_out);
    if (!sigsetjmp(way_out, 1))
        CHECK(pwrite(left_file, "", 1, 1 << 30) == 2); /* @jumped */
    setrlimit(RLIMIT_FSIZE, &limit);
    nap_and_write(NULL);
    CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
}

static int handler_file;
static atomic_int handled;

static void write_in_handler(int number)
{
    int kept = errno;
    (void)number;
    put(handler_file, 1);
    close(create("opened-in-handler"));
    handled++;
    errno = kept;
}

static void *allocate(void *stop)
{
    for (size_t bytes = 2000; !*(atomic_bool *)stop; bytes = 2000 + (bytes * 7) % 9000) {
        void *volatile block = malloc(bytes);
        free(block);
    }
    return NULL;
}

/* The handler interrupts the allocator on threads that have done no I/O, and then calls on files.
 */
static void take_signals(void)
{
    handler_file = create("handler");
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = write_in_handler, .sa_flags = SA_RESTART},
              NULL);
    for (int round = 0; round < 8; round++) {
        atomic_bool stop = 0;
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, allocate, &stop) == 0);
        usleep(500);
        pthread_kill(thread, SIGALRM);
        while (handled == round)
            usleep(100);
        stop = 1;
        pthread_join(thread, NULL);
    }
    int file = create("interrupted");
    FILE *stream = fopen("interrupted-stream", "w");
    long rounds = 0;
    for (int before = handled - 1; handled < 300; rounds++) {
        if (before != handled) {
            before = handled;
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50}, NULL);
        }
        put(file, 1);
        for (int count = 0; count < 50; count++)
            fputc('x', stream);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    fclose(stream);
    printf("handled %d\nrounds %ld\n", handled, rounds);
}

static void *use_little_stack(void *unused)
{
    /* Leaves less than one path's worth. */
    pthread_attr_t attributes;
    char *bottom;
    size_t bytes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, (void **)&bottom, &bytes);
    volatile char *taken = __builtin_alloca((size_t)((char *)&bytes - bottom) - 3000);
    *taken = 0;
    put(create("small-stack"), 1);
    put(open_unseen("small-stack"), 1);
    return unused;
}

int main(void)
{
    put(50, 2);
    keep_errno();
    use_what_is_no_file();
    reuse_descriptors();
    make_children();
    leave_calls();
    take_signals();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, use_little_stack, NULL) == 0);
    return pthread_join(thread, NULL);
}
