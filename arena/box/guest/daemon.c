/* Stands in for cron and atd. The supervisor runs scheduled jobs only while they live, so they just wait. */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

int main(int count, char **arguments) {
    const char *name = program_invocation_short_name;
    if (count > 2 || (count == 2 && strcmp(arguments[1], "-f"))) {
        fprintf(stderr, "Usage: %s [-f]\nThis stand-in knows no other option.\n", name);
        return 1;
    }
    /* at(1) complains unless it finds this file. */
    const char *path = strcmp(name, "cron") ? "/run/atd.pid" : "/run/crond.pid";
    FILE *file = fopen(path, "a");
    if (!file || flock(fileno(file), LOCK_EX | LOCK_NB)) {
        fprintf(stderr, "%s: can't lock %s: %s\n", name, path, strerror(errno));
        return 1;
    }
    if (count == 1 && daemon(0, 0)) return 1;
    if (!ftruncate(fileno(file), 0)) fprintf(file, "%d\n", getpid());
    fflush(file);
    signal(SIGHUP, SIG_IGN);
    for (;;) pause();
}
