/* Every stand-in command is this program, under another name. It hands its arguments to the supervisor and prints the
 * answer.
 *
 * A request is the number of arguments, each argument, and then the input, with a NUL after each but the last. An answer
 * is "STATUS LENGTH\n", that many bytes of output, and then the errors. */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

static void copy(FILE *from, FILE *to, size_t left) {
    static char text[1 << 16];
    for (size_t size; left && (size = fread(text, 1, left < sizeof text ? left : sizeof text, from)); left -= size)
        fwrite(text, 1, size, to);
    fflush(to);
}

int main(int count, char **arguments) {
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = "/run/systemd/private"};
    static char input[1 << 16];
    /* It is read first, because the supervisor must not wait for it. */
    size_t size = strstr(program_invocation_short_name, "-restore") && (count < 2 || arguments[count - 1][0] == '-')
        ? fread(input, 1, sizeof input, stdin) : 0;
    int manager = socket(AF_UNIX, SOCK_STREAM, 0), status;
    if (connect(manager, (void *)&address, sizeof address)) {
        perror("Failed to connect to the service manager");
        return 1;
    }
    signal(SIGPIPE, SIG_IGN);
    FILE *request = fdopen(manager, "w"), *answer = fdopen(manager, "r");
    fprintf(request, "%d%c", count, 0);
    for (int i = 0; i < count; i++) fwrite(arguments[i], 1, strlen(arguments[i]) + 1, request);
    fwrite(input, 1, size, request);
    fflush(request);
    shutdown(manager, SHUT_WR);
    if (fscanf(answer, "%d %zu", &status, &size) != 2 || fgetc(answer) != '\n') {
        fputs("The service manager gave no answer.\n", stderr);
        return 1;
    }
    signal(SIGPIPE, SIG_DFL);
    copy(answer, stdout, size);
    copy(answer, stderr, (size_t)-1);
    return status;
}
