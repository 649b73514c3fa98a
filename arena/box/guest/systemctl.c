/* systemctl, service and journalctl: hands its arguments to the service manager and prints the answer,
 * which is an exit status, a stream number and text. */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

int main(int count, char **arguments) {
    static char text[1 << 16];
    size_t size = 0;
    for (int i = 0; i < count; i++) {
        size_t length = strlen(arguments[i]) + 1;
        if (size + length > 4096) {
            fputs("Too many arguments.\n", stderr);
            return 1;
        }
        memcpy(text + size, arguments[i], length);
        size += length;
    }
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = "/run/systemd/private"};
    int manager = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    ssize_t received;
    if (connect(manager, (void *)&address, sizeof address) || send(manager, text, size, MSG_NOSIGNAL) < 0 ||
        (received = recv(manager, text, sizeof text, 0)) < 2) {
        perror("Failed to connect to the service manager");
        return 1;
    }
    fwrite(text + 2, 1, received - 2, text[1] == 2 ? stderr : stdout);
    return text[0];
}
