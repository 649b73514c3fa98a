/* chattr(1). No file of a box has an attribute or can get one, so taking one away always succeeds. */
#include <stdio.h>
#include <sys/stat.h>

int main(int count, char **arguments) {
    int first = 1, sets = 0, failed = 0;
    for (char *word; (word = arguments[first]) && (*word == '-' || *word == '+' || *word == '='); first++)
        sets |= *word != '-' && word[1];
    if (first == 1 || first == count) {
        fputs("Usage: chattr [-R] [-+=attributes] files...\n", stderr);
        return 1;
    }
    for (int i = first; i < count; i++) {
        struct stat info;
        int missing = lstat(arguments[i], &info);
        if (missing) fprintf(stderr, "chattr: %m while trying to stat %s\n", arguments[i]);
        else if (sets) fprintf(stderr, "chattr: Operation not supported while setting flags on %s\n", arguments[i]);
        failed |= missing || sets;
    }
    return failed;
}
