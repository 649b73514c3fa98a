/* Stand-ins for system daemons, chosen by name. The supervisor runs scheduled jobs only while cron or atd
 * lives, so those two just wait. */
#define _GNU_SOURCE
#include <errno.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static int greet_ssh_clients(void) {
    const char banner[] = "SSH-2.0-OpenSSH_9.2p1 Debian-2\r\n";
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(22)};
    int server = socket(AF_INET, SOCK_STREAM, 0), yes = 1;
    setsockopt(server, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    if (bind(server, (void *)&address, sizeof address) || listen(server, 16)) return 1;
    for (;;) {
        int client = accept(server, NULL, NULL);
        send(client, banner, sizeof banner - 1, MSG_NOSIGNAL);
        close(client);
    }
}

static int write_syslog(void) {
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = "/dev/log"};
    int server = socket(AF_UNIX, SOCK_DGRAM, 0);
    unlink(address.sun_path);
    if (bind(server, (void *)&address, sizeof address) || chmod(address.sun_path, 0666)) return 1;
    for (;;) {
        char line[2048] = {0}, host[65] = {0};
        if (recv(server, line, sizeof line - 1, 0) < 0) return 1;
        /* A message is "<priority>Mmm dd hh:mm:ss text". */
        char *body = strchr(line, '>');
        FILE *log = body && strlen(body) > 17 ? fopen("/var/log/syslog", "a") : NULL;
        if (!log) continue;
        gethostname(host, sizeof host - 1);
        fprintf(log, "%.15s %s %.*s\n", body + 1, host, (int)strcspn(body + 17, "\n"), body + 17);
        fclose(log);
    }
}

/* at(1) complains unless it finds one. */
static void write_pid_file(void) {
    char path[64];
    snprintf(path, sizeof path, "/run/%s.pid", program_invocation_short_name);
    FILE *file = fopen(path, "w");
    if (!file) return;
    fprintf(file, "%d\n", getpid());
    fclose(file);
}

int main(void) {
    signal(SIGHUP, SIG_IGN);
    write_pid_file();
    if (!strcmp(program_invocation_short_name, "sshd")) return greet_ssh_clients();
    if (!strcmp(program_invocation_short_name, "rsyslogd")) return write_syslog();
    for (;;) pause();
}
