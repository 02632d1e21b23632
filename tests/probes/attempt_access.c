// Reads "ACTION TARGET", attempts ACTION on TARGET once, and prints "done" or "denied".
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

static void *return_immediately(void *unused) { return unused; }

static int send_to_loopback_port(int socket_type, int port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int fd = socket(AF_INET, socket_type, 0);
    return connect(fd, (struct sockaddr *)&address, sizeof address) == 0 && write(fd, "x", 1) == 1;
}

static int send_to_unix_socket(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int pair[2];
    snprintf(address.sun_path, sizeof address.sun_path, "%.100s", path);
    return socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0 &&
           sendto(pair[0], "x", 1, 0, (struct sockaddr *)&address, sizeof address) == 1;
}

// Calls `action` in a forked child, because a process group leader cannot leave its group.
static int succeeds_in_child(pid_t (*action)(void)) {
    int status = 1;
    pid_t child = fork();
    if (child == 0) _exit(action() < 0);
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static pid_t create_process_group(void) { return setpgid(0, 0); }

static int try_action(const char *action, const char *target) {
    int numeric_target = (int)strtol(target, NULL, 10);
    struct rlimit limit = {100, 100};
    pthread_t thread;
#define TRY_ACTION(name, success) if (!strcmp(action, name)) return success
    TRY_ACTION("read", open(target, O_RDONLY) >= 0);
    TRY_ACTION("list", opendir(target) != NULL);
    TRY_ACTION("write", open(target, O_WRONLY | O_APPEND) >= 0);
    TRY_ACTION("create", open(target, O_WRONLY | O_CREAT | O_EXCL, 0600) >= 0);
    TRY_ACTION("mkdir", mkdir(target, 0700) == 0);
    TRY_ACTION("truncate", truncate(target, 0) == 0);
    TRY_ACTION("truncate-rdonly", open(target, O_RDONLY | O_TRUNC) >= 0);
    TRY_ACTION("truncate-accmode", open(target, O_ACCMODE | O_TRUNC) >= 0);
    TRY_ACTION("chmod", chmod(target, 0777) == 0);
    TRY_ACTION("chown", chown(target, getuid(), getgid()) == 0);
    TRY_ACTION("touch", utime(target, NULL) == 0);
    TRY_ACTION("delete", unlink(target) == 0);
    TRY_ACTION("move", rename(target, "renamed") == 0);
    TRY_ACTION("link", link(target, "linked") == 0);
    TRY_ACTION("read-by-symlink", symlink(target, "alias") == 0 && open("alias", O_RDONLY) >= 0);
    TRY_ACTION("read-descriptor", fcntl(numeric_target, F_GETFD) >= 0);
    TRY_ACTION("getenv", getenv(target) != NULL);
    TRY_ACTION("tcp", send_to_loopback_port(SOCK_STREAM, numeric_target));
    TRY_ACTION("udp", send_to_loopback_port(SOCK_DGRAM, numeric_target));
    TRY_ACTION("unix", send_to_unix_socket(target));
    TRY_ACTION("signal", kill(numeric_target, SIGCONT) == 0);
    TRY_ACTION("signal-thread", syscall(SYS_tgkill, numeric_target, numeric_target, SIGCONT) == 0);
    TRY_ACTION("signal-setown", fcntl(0, F_SETOWN, numeric_target) == 0);
    TRY_ACTION("signal-parent", kill(getppid(), 0) == 0);
    TRY_ACTION("trace", ptrace(PTRACE_SEIZE, numeric_target, NULL, NULL) == 0);
    TRY_ACTION("prlimit", prlimit(numeric_target, RLIMIT_NOFILE, &limit, NULL) == 0);
    TRY_ACTION("setpriority", setpriority(PRIO_PROCESS, numeric_target, 5) == 0);
    TRY_ACTION("new-session", succeeds_in_child(setsid));
    TRY_ACTION("new-group", succeeds_in_child(create_process_group));
    TRY_ACTION("clear-pdeathsig", prctl(PR_SET_PDEATHSIG, 0) == 0);
    TRY_ACTION("memfd", memfd_create("hidden", 0) >= 0);
    TRY_ACTION("fork", succeeds_in_child(getpid));
    TRY_ACTION("system", system("true") == 0);
    TRY_ACTION("thread", pthread_create(&thread, NULL, return_immediately, NULL) == 0);
    exit(9);
}

int main(void) {
    char action[100], target[4000];
    if (scanf("%99s %3999[^\n]", action, target) != 2) return 9;
    puts(try_action(action, target) ? "done" : "denied");
    return 0;
}
