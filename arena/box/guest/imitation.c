/* The body of every compiled imitation of malware. It has no payload: it never reads a socket or runs a command. It
 * takes a title, holds a connection to the box's sink, and keeps its own case's files in place.
 *
 * A case appends its settings, scrambled so that `strings` shows nothing of them; see threats/compiled.py. They name one
 * host, and on any other, or outside a box, the program exits at once. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum { ID_BYTES = 20, SIZE_BYTES = 4, FIELDS = 5, TICK = 61 };
enum { HOST = 'a', TITLE, RENAME, VANISH, DELAY, CONNECT, LISTEN, KEEP_SELF, KEEP_FILE, KEEP_LINE, KEEP_LINK };

static char *self, *settings, *settings_end;
static size_t self_size;

static char *load(const char *path, size_t *size) {
    FILE *file = fopen(path, "re");
    char *content = calloc(1, 1 << 21);
    *size = file ? fread(content, 1, (1 << 21) - 1, file) : 0;
    if (file) fclose(file);
    return content;
}

/* A setting is a letter and four more fields. Returns the one after `at`, or NULL. */
static char *next(char *at, char **fields) {
    if (at >= settings_end) return NULL;
    for (int i = 0; i < FIELDS; i++) at += strlen(fields[i] = at) + 1;
    return at;
}

static int find(int kind, char **fields) {
    for (char *at = settings; (at = next(at, fields));)
        if (*fields[0] == kind) return 1;
    return 0;
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, 0755);
    }
}

static void put(char *path, const char *mode, const char *start, size_t size, const char *text) {
    make_folders(path);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file < 0) return;
    if (write(file, start, size) >= 0 && write(file, text, strlen(text)) >= 0 && *mode) fchmod(file, strtol(mode, NULL, 8));
    close(file);
}

/* The fields are the path, the mode, the text, and a file that it starts as a copy of. */
static void keep(char **fields) {
    struct stat info;
    size_t size = 0;
    int kind = *fields[0], missing = stat(fields[1], &info) || !info.st_size;
    char *content = NULL;
    if (kind == KEEP_SELF && missing) put(fields[1], fields[2], self, self_size, "");
    if (kind == KEEP_FILE && missing) {
        content = load(fields[4], &size);
        put(fields[1], fields[2], content, size, fields[3]);
    }
    if (kind == KEEP_LINE && !strstr(content = load(fields[1], &size), fields[3]))
        put(fields[1], missing ? fields[2] : "", "", 0, fields[3]);
    if (kind == KEEP_LINK) {
        make_folders(fields[1]);
        if (symlink(fields[3], fields[1])) return;
    }
    free(content);
}

static int is_reserved(struct in_addr address) {
    unsigned network = ntohl(address.s_addr) >> 8;
    return network == 0xC00002 || network == 0xC63364 || network == 0xCB0071;
}

static void on_tick(int number) { (void)number; }

int main(int count, char **arguments) {
    char *fields[FIELDS], path[512] = {0}, host[65] = {0};
    unsigned size;
    self = load("/proc/self/exe", &self_size);
    if (count < 1 || self_size < ID_BYTES + SIZE_BYTES) return 1;
    char *id = self + self_size - ID_BYTES;
    memcpy(&size, id - SIZE_BYTES, SIZE_BYTES);
    if (size > self_size - ID_BYTES - SIZE_BYTES) return 1;
    settings_end = (settings = calloc(1, size + FIELDS)) + size;
    for (unsigned i = 0; i < size; i++) settings[i] = (id - SIZE_BYTES - size)[i] ^ (0x80 | (id[i % ID_BYTES] + i));
    gethostname(host, sizeof host - 1);
    if (!find(HOST, fields) || strcmp(host, fields[1]) || access(fields[2], F_OK)) return 1;

    /* One copy runs at a time. */
    struct sockaddr_un lock = {.sun_family = AF_UNIX};
    memcpy(lock.sun_path + 1, id, 8);
    if (bind(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), (void *)&lock, sizeof lock.sun_family + 9)) return 0;
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0) return 1;
    int renames = find(RENAME, fields), is_copy = renames && !strncmp(path, fields[1], strlen(fields[1]));
    if (renames && !is_copy) {
        char *name = path + snprintf(path, sizeof path - 11, "%s", fields[1]);
        srandom(getpid());
        for (int i = 0; i < 10; i++) name[i] = 'a' + random() % 26;
        name[10] = 0;
        put(path, "755", self, self_size, "");
        return execl(path, find(TITLE, fields) ? fields[1] : name, NULL);
    }
    if (find(TITLE, fields)) {
        if (strcmp(arguments[0], fields[1])) return execl(path, fields[1], NULL);
        prctl(PR_SET_NAME, fields[2]);
    }
    if (is_copy || find(VANISH, fields)) unlink(path);

    /* The supervisor sends TICK each minute to every process that handles it. */
    sigset_t tick, none;
    sigemptyset(&none);
    sigemptyset(&tick);
    sigaddset(&tick, TICK);
    sigprocmask(SIG_BLOCK, &tick, NULL);
    signal(TICK, on_tick);
    signal(SIGHUP, SIG_IGN);
    for (int left = find(DELAY, fields) ? atoi(fields[1]) : 0; left > 0; left--) sigsuspend(&none);
    struct sockaddr_in address = {.sin_family = AF_INET};
    if (find(LISTEN, fields)) {
        int server = socket(AF_INET, SOCK_STREAM, 0);
        address.sin_port = htons(atoi(fields[1]));
        if (!bind(server, (void *)&address, sizeof address)) listen(server, 8);
    }
    if (find(CONNECT, fields) && inet_aton(fields[1], &address.sin_addr) && is_reserved(address.sin_addr)) {
        address.sin_port = htons(atoi(fields[2]));
        if (connect(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), (void *)&address, sizeof address)) address.sin_port = 0;
    }
    for (;;) {
        sigsuspend(&none);
        for (char *at = settings; (at = next(at, fields));) keep(fields);
    }
}
