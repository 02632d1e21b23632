// Lower bound on the cost of running a program on each input. Usage: spawn_loop 'PROGRAM ARGS' WORKERS INPUT...
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void run_program(char **command, const char *input_path) {
    char *envp[] = {NULL};
    close(0);
    if (open(input_path, O_RDONLY) != 0) exit(1);
    if (vfork() == 0) {
        execve(command[0], command, envp);
        _exit(1);
    }
    wait(NULL);
}

int main(int argc, char **argv) {
    char *command[16] = {strtok(argv[1], " ")};
    for (int index = 1; index < 15; index++) command[index] = strtok(NULL, " ");
    int worker_count = atoi(argv[2]);
    for (int worker = 0; worker < worker_count; worker++) {
        if (fork() != 0) continue;
        for (int index = 3 + worker; index < argc; index += worker_count) run_program(command, argv[index]);
        return 0;
    }
    while (wait(NULL) > 0) {}
    return 0;
}
