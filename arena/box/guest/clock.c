/* The box's wall clock. A kernel has only one, so libc loads this library ahead of itself, and it converts the time of
 * day and the times of files. The supervisor keeps the table in /run/systemd/clock; without it, nothing is converted. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define SECOND 1000000000LL
enum { MAX_SPANS = 4000, OLDEST_DATE = 1000000000 };

/* All times are nanoseconds. See supervisor/wall_clock.py. */
static const struct table {
    int64_t count, installed, ready;
    struct { int64_t from, ahead; } spans[MAX_SPANS];
} *table;

static int64_t span_count(void) {
    static int tried;
    if (!tried) {
        int saved = errno, file = syscall(SYS_openat, AT_FDCWD, "/run/systemd/clock", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (file >= 0) {
            void *mapped = syscall(SYS_lseek, file, 0L, SEEK_END) == sizeof *table
                ? (void *)syscall(SYS_mmap, NULL, sizeof *table, PROT_READ, MAP_SHARED, file, 0L) : MAP_FAILED;
            table = mapped == MAP_FAILED ? NULL : mapped;
            syscall(SYS_close, file);
        }
        errno = saved;
        tried = 1;
    }
    return table && table->count > 0 && table->count <= MAX_SPANS ? table->count : 0;
}

static int64_t joined(struct timespec time) { return time.tv_sec * (uint64_t)SECOND + time.tv_nsec; }

static struct timespec split(int64_t time) { return (struct timespec){time / SECOND, time % SECOND}; }

static int64_t ahead_now(void) {
    int64_t count = span_count();
    return count ? table->spans[count - 1].ahead : 0;
}

static int64_t real_now(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return joined(now);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    static int (*libcs)(clockid_t, struct timespec *);
    if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) {
        *now = split(real_now() + ahead_now());
        return 0;
    }
    if (!libcs) libcs = dlsym(RTLD_NEXT, "clock_gettime");
    return libcs(clock, now);
}

int gettimeofday(struct timeval *now, void *zone) {
    struct timespec time = split(real_now() + ahead_now());
    struct timeval *volatile wanted = now;  /* Callers may pass NULL, whatever the header says. */
    if (wanted) *wanted = (struct timeval){time.tv_sec, time.tv_nsec / 1000};
    if (zone) *(struct timezone *)zone = (struct timezone){0, 0};
    return 0;
}

time_t time(time_t *now) {
    time_t seconds = (real_now() + ahead_now()) / SECOND;
    return now ? *now = seconds : seconds;
}

/* A wait until a date goes to the kernel in the kernel's own time. A time since boot is far smaller than any date. */
static struct timespec deadline(const struct timespec *until) {
    int is_date = until->tv_sec > OLDEST_DATE && until->tv_sec < INT64_MAX / SECOND;
    return is_date ? split(joined(*until) - ahead_now()) : *until;
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *until) {
    struct timespec real = deadline(until);
    return pthread_cond_clockwait(condition, mutex, until->tv_sec > OLDEST_DATE ? CLOCK_REALTIME : CLOCK_MONOTONIC, &real);
}

int sem_timedwait(sem_t *semaphore, const struct timespec *until) {
    struct timespec real = deadline(until);
    return sem_clockwait(semaphore, CLOCK_REALTIME, &real);
}

/* Only the kernel's own stamps are converted. A time that a program has set is already the box's. */
static struct timespec stamp(struct timespec time, int64_t latest) {
    int64_t real = joined(time), span = span_count() - 1;
    if (time.tv_sec > latest / SECOND || real > latest) return time;
    while (span >= 0 && table->spans[span].from > real) span--;
    return span < 0 ? time : split(real + table->spans[span].ahead);
}

/* A file that has not changed since the box was built last changed when it was written, or else installed. */
static void convert(struct timespec *accessed, struct timespec *modified, struct timespec *changed, struct timespec *born) {
    if (!span_count()) return;
    int64_t now = real_now(), ready = table->ready ? table->ready : now;
    int is_old = joined(*changed) <= ready;
    *accessed = stamp(*accessed, now);
    *modified = stamp(*modified, is_old ? ready : now);
    *changed = stamp(*changed, now);
    if (is_old) {
        *changed = joined(*modified) < table->installed ? split(table->installed) : *modified;
        /* The supervisor marks a backdated file in the low bits of its time, and keeps its true age above them. */
        if (modified->tv_nsec % 256 == 1 && modified->tv_sec % 64 == 0) {
            int64_t start = table->spans[0].from + table->spans[0].ahead + 60 * SECOND;
            *changed = split(start - modified->tv_nsec / 256 * SECOND + modified->tv_sec * 7919 % SECOND);
            modified->tv_nsec = 0;
        }
    }
    if (born) *born = joined(*born) > ready ? stamp(*born, now) : is_old ? *changed : split(table->installed);
}

int fstatat(int folder, const char *path, struct stat *info, int flags) {
    if (syscall(SYS_newfstatat, folder, path, info, flags)) return -1;
    convert(&info->st_atim, &info->st_mtim, &info->st_ctim, NULL);
    return 0;
}

int stat(const char *path, struct stat *info) { return fstatat(AT_FDCWD, path, info, 0); }

int lstat(const char *path, struct stat *info) { return fstatat(AT_FDCWD, path, info, AT_SYMLINK_NOFOLLOW); }

int fstat(int file, struct stat *info) { return fstatat(file < 0 ? -1 : file, "", info, AT_EMPTY_PATH); }

int fstatat64(int folder, const char *path, struct stat64 *info, int flags) { return fstatat(folder, path, (void *)info, flags); }

int stat64(const char *path, struct stat64 *info) { return stat(path, (void *)info); }

int lstat64(const char *path, struct stat64 *info) { return lstat(path, (void *)info); }

int fstat64(int file, struct stat64 *info) { return fstat(file, (void *)info); }

int statx(int folder, const char *path, int flags, unsigned mask, struct statx *info) {
    if (syscall(SYS_statx, folder, path, flags, mask | STATX_MTIME | STATX_CTIME, info)) return -1;
    struct statx_timestamp *fields[] = {&info->stx_atime, &info->stx_mtime, &info->stx_ctime, &info->stx_btime};
    struct timespec times[4];
    for (int i = 0; i < 4; i++) times[i] = (struct timespec){fields[i]->tv_sec, fields[i]->tv_nsec};
    convert(times, times + 1, times + 2, times + 3);
    for (int i = 0; i < 4; i++) *fields[i] = (struct statx_timestamp){.tv_sec = times[i].tv_sec, .tv_nsec = times[i].tv_nsec};
    return 0;
}
