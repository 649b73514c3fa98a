/* sleep(1) on the box's clock. It waits in real time until the supervisor sends SIGURG, which it does to
 * every sleep that outlasts a step. From then on only SIGWINCH, sent on the right tick, ends it. */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **arguments) {
    const char *suffixes = "smhd";
    const double lengths[] = {1, 60, 3600, 86400};
    double seconds = 0;
    if (count < 2) {
        fputs("sleep: missing operand\n", stderr);
        return 1;
    }
    for (int i = 1; i < count; i++) {
        char *end;
        double amount = strtod(arguments[i], &end);
        const char *suffix = *end ? strchr(suffixes, *end) : suffixes;
        if (end == arguments[i] || !(amount >= 0) || !suffix || (*end && end[1])) {
            fprintf(stderr, "sleep: invalid time interval '%s'\n", arguments[i]);
            return 1;
        }
        seconds += amount * lengths[suffix - suffixes];
    }
    if (seconds > 1e9) seconds = 1e9;

    /* An orphaned sleep must not keep its parent's script, lock or connection open. */
    close(0);
    closefrom(3);

    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGURG);
    sigaddset(&signals, SIGWINCH);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    struct timespec real = {(time_t)seconds, (long)((seconds - (time_t)seconds) * 1e9)};
    for (int held = 0;;) {
        int received = sigtimedwait(&signals, NULL, held ? NULL : &real);
        if (received == SIGURG) held = 1;
        else if (received == SIGWINCH ? held : errno == EAGAIN) return 0; /* A resized terminal sends it too. */
    }
}
