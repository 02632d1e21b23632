// Reads "ACTION AMOUNT", consumes AMOUNT of the resource that ACTION selects, and prints "done". Every action is
// bounded.
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char mebibyte_buffer[1 << 20];

static void consume_cpu(long milliseconds) {
    while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000)) {}
}

static void allocate_memory(long mebibytes) {
    static volatile char *block;
    block = malloc(mebibytes << 20);
    for (long offset = 0; block && offset < mebibytes << 20; offset += 4096) block[offset] = 1;
}

// Writes `mebibytes` MiB of shared memory, with at most about 2 MiB in the resident set at a time.
static void fill_shared_memory(long mebibytes, int use_munmap) {
    for (long index = 0; index < mebibytes; index++) {
        char *block = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (block == MAP_FAILED) exit(8);
        memset(block, 1, 1 << 20);
        if (use_munmap) munmap(block + 4096, (1 << 20) - 4096);
        else madvise(block, 1 << 20, MADV_DONTNEED);
    }
}

static void map_and_unmap(long mebibytes) {
    for (long index = 0; index < mebibytes; index++) {
        char *block = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        munmap(memset(block, 1, 1 << 20), 1 << 20);
    }
}

static void create_nested_directories(long depth, size_t name_length) {
    char name[256] = "";
    memset(name, 'x', name_length);
    while (depth--) if (mkdir(name, 0700) || chdir(name)) exit(8);
}

static int consume_stack(long kibibytes) {
    volatile char frame[1024] = {1};
    return kibibytes ? consume_stack(kibibytes - 1) + frame[0] : 0;
}

static void *sleep_five_seconds(void *unused) {
    sleep(5);
    return unused;
}

static void write_files(long count, size_t size, int unlink_while_open) {
    for (long index = 0; index < count; index++) {
        char name[30];
        snprintf(name, sizeof name, "file-%ld", index);
        int fd = open(name, O_WRONLY | O_CREAT | O_EXCL, 0600);
        if (unlink_while_open) unlink(name);
        if (write(fd, mebibyte_buffer, size) < 0) exit(8);
        if (!unlink_while_open) close(fd);
    }
}

static void fork_children(long count, void (*action)(long), long amount) {
    for (long index = 0; index < count; index++) {
        if (fork() == 0) {
            action(amount);
            sleep_five_seconds(NULL);
            _exit(0);
        }
    }
}

int main(void) {
    char action[100];
    long amount;
    pthread_t thread;
    if (scanf("%99s %ld", action, &amount) != 2) return 9;
#define ON_ACTION(name) if (!strcmp(action, name))
    ON_ACTION("cpu") consume_cpu(amount);
    ON_ACTION("allocate") allocate_memory(amount);
    ON_ACTION("madvise-shared") fill_shared_memory(amount, 0);
    ON_ACTION("munmap-shared") fill_shared_memory(amount, 1);
    ON_ACTION("map-unmap") map_and_unmap(amount);
    ON_ACTION("nested-dirs") create_nested_directories(amount, 1);
    ON_ACTION("nested-long-dirs") create_nested_directories(amount, 255);
    // cppcheck-suppress leakNoVarFunctionCall ; the files are intentionally left open
    ON_ACTION("tmpfiles") while (amount--) fwrite(mebibyte_buffer, 1, sizeof mebibyte_buffer, tmpfile());
    ON_ACTION("recurse") consume_stack(amount << 10);
    ON_ACTION("stderr")
        for (long index = 0; index < amount; index++) fwrite(mebibyte_buffer, 1, sizeof mebibyte_buffer, stderr);
    ON_ACTION("spaces") printf("%*s", (int)amount << 20, "");
    ON_ACTION("files") write_files(amount, sizeof mebibyte_buffer, 0);
    ON_ACTION("deleted-files") write_files(amount, sizeof mebibyte_buffer, 1);
    ON_ACTION("empty-files") write_files(amount, 0, 0);
    ON_ACTION("threads") {
        while (amount--) pthread_create(&thread, NULL, sleep_five_seconds, NULL);
        sleep_five_seconds(NULL);
    }
    ON_ACTION("children") { fork_children(amount, consume_cpu, 0); wait(NULL); }
    ON_ACTION("cpu-children") { fork_children(2, consume_cpu, amount); wait(NULL); }
    ON_ACTION("allocating-children") { fork_children(4, allocate_memory, amount); wait(NULL); }
    ON_ACTION("orphans") fork_children(amount, consume_cpu, 0);
    ON_ACTION("set-stream-flags") for (int fd = 0; fd < 3; fd++) fcntl(fd, F_SETFL, O_APPEND | O_NONBLOCK);
    puts("done");
    return 0;
}
