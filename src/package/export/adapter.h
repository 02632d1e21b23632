/* Adapts the program below to a judge that uses a different calling protocol.
   testlib: INPUT OUTPUT ANSWER, exit code 0 or 1, and the verdict text on stderr.
   ICPC: INPUT ANSWER FEEDBACK_DIR/, the output on stdin, and exit code 42 or 43.
   Requires glibc, to rewrite argv before main and the exit code after it. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* The points that mean full marks, or 0 if points up to 1 are a fraction and others a percentage. */
    XIAOHA_MAX_POINTS = 0,
    XIAOHA_IS_ONE_POINT_PARTIAL = 0,
    XIAOHA_IS_VALIDATOR = 0,
    XIAOHA_IS_INTERACTOR = 0,
    XIAOHA_USES_ICPC_PROTOCOL = 0,
    XIAOHA_JUDGE_USES_ICPC_PROTOCOL = 0
};

static char xiaoha_buffer[1 << 16];
static char xiaoha_message_path[4096] = "judgemessage.txt";
static int xiaoha_stderr_fd;

static int xiaoha_is_verdict(const char *line) {
    static const char *const prefixes[] = {"ok",   "wrong answer", "wrong output format", "unexpected eof",
                                           "FAIL", "points",       "partially correct"};
    for (size_t index = 0; index < sizeof prefixes / sizeof *prefixes; index++) {
        size_t length = strlen(prefixes[index]);
        if (strncmp(line, prefixes[index], length) == 0 && !isalnum((unsigned char)line[length])) return 1;
    }
    return 0;
}

/* Returns the program's message from its last verdict line on, without any debug output before that. */
static char *xiaoha_read_message(void) {
    FILE *file = fopen(xiaoha_message_path, "r");
    size_t length = 0;
    if (file) {
        fseek(file, 1 - (long)sizeof xiaoha_buffer, SEEK_END);
        length = fread(xiaoha_buffer, 1, sizeof xiaoha_buffer - 1, file);
        fclose(file);
    }
    xiaoha_buffer[length] = '\0';
    while (length > 0 && !(xiaoha_buffer[length - 1] == '\n' && xiaoha_is_verdict(xiaoha_buffer + length))) length--;
    return xiaoha_buffer + length;
}

/* Returns the output's score as a fraction of 1, or -1 if the program itself failed. */
static double xiaoha_compute_score(int exit_code, const char *message) {
    int percent = -1;
    double number;
    if (XIAOHA_USES_ICPC_PROTOCOL) return exit_code == 42 ? 1 : exit_code == 43 ? 0 : -1;
    const char *partial = strstr(message, "partially correct (");
    /* `message` may quote the contestant's output, so `percent` must match `exit_code`. */
    if (partial) sscanf(partial, "partially correct (%d", &percent);
    if (percent == exit_code && strncmp(message, "wrong ", 6) && strncmp(message, "ok ", 3)) return percent / 100.0;
    if (partial == message) return 0;
    for (const char *points = message; exit_code == 7 && (points = strstr(points, "points ")); points++) {
        if (sscanf(points, "points %lf", &number) != 1) continue;
        int is_percentage = number > 1 || (number == 1 && XIAOHA_IS_ONE_POINT_PARTIAL != 0);
        return number / (XIAOHA_MAX_POINTS != 0 ? (int)XIAOHA_MAX_POINTS : is_percentage ? 100 : 1);
    }
    return exit_code == 0 ? 1 : exit_code == 1 || exit_code == 2 || exit_code == 4 || exit_code == 8 ? 0 : -1;
}

static void xiaoha_handle_exit(int exit_code, void *unused) {
    (void)unused;
    fflush(NULL);
    if (XIAOHA_IS_VALIDATOR) _exit(exit_code == 0 ? 42 : exit_code);
    char *message = xiaoha_read_message();
    double score = xiaoha_compute_score(exit_code, message);
    if (XIAOHA_JUDGE_USES_ICPC_PROTOCOL) _exit(score < 0 ? 3 : score < 1 ? 43 : 42);
    /* Hydro obeys `score(N)` and `status(N)` in a message, which may quote the contestant's output. */
    for (char *bracket = message; (bracket = strpbrk(bracket, "()"));) *bracket = *bracket == '(' ? '[' : ']';
    if (score > 0 && score < 1) {
        /* The epsilon keeps a judge from rounding 0.29 * 100 down to 28. */
        dprintf(xiaoha_stderr_fd, "points %.12f %.2000s\n", score + 1e-12, message);
        _exit(7);
    }
    const char *verdict = score < 0 ? "FAIL " : score < 1 ? "wrong answer " : "ok ";
    dprintf(xiaoha_stderr_fd, "%s%.2000s\n", strncmp(message, verdict, strlen(verdict)) ? verdict : "", message);
    _exit(score < 0 ? 3 : score < 1 ? 1 : 0);
}

static void xiaoha_save_stdin(const char *path) {
    FILE *file = fopen(path, "w");
    size_t length;
    if (!file) _exit(3);
    while ((length = fread(xiaoha_buffer, 1, sizeof xiaoha_buffer, stdin)) > 0)
        if (fwrite(xiaoha_buffer, 1, length, file) != length) _exit(3);
    if (fclose(file) != 0) _exit(3);
}

__attribute__((constructor(101))) static void xiaoha_adapt_arguments(int argc, char **argv) {
    static char output_path[4096], current_directory[] = "./";
    on_exit(xiaoha_handle_exit, NULL);
    if (XIAOHA_IS_VALIDATOR) return;
    if (argc < 4) _exit(3);
    signal(SIGPIPE, SIG_IGN);
    if (XIAOHA_JUDGE_USES_ICPC_PROTOCOL) {
        snprintf(xiaoha_message_path, sizeof xiaoha_message_path, "%s/judgemessage.txt", argv[3]);
        snprintf(output_path, sizeof output_path, "%s/output.txt", argv[3]);
        if (!XIAOHA_IS_INTERACTOR) xiaoha_save_stdin(output_path);
        argv[3] = argv[2];
        argv[2] = output_path;
    } else if (XIAOHA_USES_ICPC_PROTOCOL) {
        if (!XIAOHA_IS_INTERACTOR && !freopen(argv[2], "r", stdin)) _exit(3);
        argv[2] = argv[3];
        argv[3] = current_directory;
    }
    /* Redirect stderr to the message file, because the judge's stderr must start with the verdict. */
    xiaoha_stderr_fd = dup(2);
    remove(xiaoha_message_path);
    FILE *message_file = fopen(xiaoha_message_path, "a");
    if (!message_file) {
        /* The working directory is read-only. */
        snprintf(xiaoha_message_path, sizeof xiaoha_message_path, "/tmp/judgemessage%d.txt", (int)getpid());
        message_file = fopen(xiaoha_message_path, "w");
    }
    if (!message_file) message_file = fopen("/dev/null", "w");
    if (message_file) dup2(fileno(message_file), 2);
}
