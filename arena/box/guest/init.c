/* PID 1 of a box. It starts what the supervisor asks for and reports exits, so that everything in the
 * box descends from a confined process, and none from the supervisor.
 *
 * Standard input is the supervisor's socket; standard output is the kernel's ns_last_pid. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ANSWER, EXITED };
enum { SUPERVISOR = 0, LAST_PID = 1, MAX_FDS = 4, MAX_FIELDS = 1024, MAX_GROUPS = 32 };

static void tell(int kind, int pid, int status) {
    int message[] = {kind, pid, status};
    if (send(SUPERVISOR, message, sizeof message, MSG_NOSIGNAL) < 0) exit(1);
}

/* Only init may choose process ids. */
static int drop_own_capabilities(void) {
    const int own[] = {CAP_CHECKPOINT_RESTORE, CAP_SETPCAP};
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[2];
    if (syscall(SYS_capget, &header, sets)) return -1;
    for (int i = 0; i < 2; i++) {
        if (prctl(PR_CAPBSET_DROP, own[i])) return -1;
        sets[CAP_TO_INDEX(own[i])].effective &= ~CAP_TO_MASK(own[i]);
        sets[CAP_TO_INDEX(own[i])].permitted &= ~CAP_TO_MASK(own[i]);
    }
    sets[0].inheritable = sets[1].inheritable = 0;
    return syscall(SYS_capset, &header, sets);
}

/* fields: uid, gids with commas between, folder, argument count, arguments..., environment... */
static void become(char **fields, int *fds, int fd_count) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    int null = open("/dev/null", O_RDWR);
    for (int i = 0; i < 3 || i < fd_count; i++) dup2(i < fd_count ? fds[i] : null, i);
    closefrom(fd_count > 3 ? fd_count : 3);
    gid_t gids[MAX_GROUPS] = {0};
    int groups = 0;
    for (char *gid; groups < MAX_GROUPS && (gid = strsep(fields + 1, ","));) gids[groups++] = atoi(gid);
    if (drop_own_capabilities() || setgroups(groups, gids) || setgid(gids[0]) || setuid(atoi(fields[0]))) _exit(126);
    if (chdir(fields[2]) && chdir("/")) _exit(126);
    int count = atoi(fields[3]);
    char **arguments = calloc(count + 1, sizeof *arguments);
    memcpy(arguments, fields + 4, count * sizeof *arguments);
    environ = fields + 4 + count;
    execvp(arguments[0], arguments);
    _exit(127);
}

/* A request is "halt", or a wanted pid (0: any) and then the fields of become(). */
static void serve(void) {
    static char text[1 << 17];
    char control[CMSG_SPACE(MAX_FDS * sizeof(int))];
    struct iovec buffer = {text, sizeof text - 1};
    struct msghdr message = {.msg_iov = &buffer, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    ssize_t size = recvmsg(SUPERVISOR, &message, 0);
    if (size <= 0) exit(0);
    text[size] = 0;
    if (!strcmp(text, "halt")) {
        do kill(-1, SIGKILL);
        while (wait(NULL) > 0);
        tell(ANSWER, 0, 0);
        return;
    }
    char *fields[MAX_FIELDS + 1] = {0};
    int count = 0;
    for (char *field = text; field < text + size && count < MAX_FIELDS; field += strlen(field) + 1) fields[count++] = field;
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    int fd_count = rights ? (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int) : 0;
    int *fds = rights ? (int *)CMSG_DATA(rights) : NULL;
    if (atoi(fields[0])) {
        char last[16];
        if (pwrite(LAST_PID, last, sprintf(last, "%d", atoi(fields[0]) - 1), 0) < 0) exit(1);
    }
    pid_t pid = fork();
    if (!pid) become(fields + 1, fds, fd_count);
    for (int i = 0; i < fd_count; i++) close(fds[i]);
    tell(ANSWER, pid, 0);
}

int main(void) {
    if (getpid() != 1) {
        fputs("init: already running\n", stderr);
        return 1;
    }
    dup2(open("/dev/null", O_WRONLY), 2);
    umask(022);
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, NULL);
    struct pollfd sources[] = {{.fd = SUPERVISOR, .events = POLLIN}, {.fd = signalfd(-1, &children, 0), .events = POLLIN}};
    tell(ANSWER, 0, 0);
    for (;;) {
        if (poll(sources, 2, -1) < 0) continue;
        struct signalfd_siginfo ignored;
        if (sources[1].revents && read(sources[1].fd, &ignored, sizeof ignored) < 0) return 1;
        int status;
        for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) tell(EXITED, pid, status);
        if (sources[0].revents) serve();
    }
}
