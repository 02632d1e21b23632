// Calls commonly used C library APIs, and prints "done" if all succeed.
#define _GNU_SOURCE
#include <assert.h>
#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

static void *post_semaphore(void *semaphore) {
    sem_post(semaphore);
    return NULL;
}

int main(void) {
    struct rlimit stack_limit = {1L << 29, RLIM_INFINITY}, unlimited = {RLIM_INFINITY, RLIM_INFINITY}, current_limit;
    assert(getrlimit(RLIMIT_STACK, &current_limit) == 0);
    assert(current_limit.rlim_max != RLIM_INFINITY || setrlimit(RLIMIT_STACK, &stack_limit) == 0);
    assert(setrlimit(RLIMIT_CPU, &unlimited) == 0);
    assert(getrlimit(RLIMIT_CPU, &current_limit) == 0 && current_limit.rlim_max != RLIM_INFINITY);

    int number = 0;
    FILE *file = tmpfile();
    assert(file && fputs("7", file) >= 0 && fseek(file, 0, SEEK_SET) == 0);
    assert(fscanf(file, "%d", &number) == 1 && number == 7);
    fclose(file);
    char file_template[] = "fileXXXXXX", directory_template[] = "directoryXXXXXX";
    assert(mkstemp(file_template) >= 0 && rename(file_template, "other") == 0 && remove("other") == 0);
    assert(mkdtemp(directory_template) && rmdir(directory_template) == 0);

    pthread_t thread;
    pthread_attr_t attributes;
    sem_t semaphore;
    assert(sem_init(&semaphore, 0, 0) == 0 && pthread_attr_init(&attributes) == 0);
    assert(pthread_attr_setstacksize(&attributes, 1 << 29) == 0);
    assert(pthread_create(&thread, &attributes, post_semaphore, &semaphore) == 0);
    assert(sem_wait(&semaphore) == 0 && pthread_join(thread, NULL) == 0);
    assert(sysconf(_SC_NPROCESSORS_ONLN) > 0 && sched_get_priority_max(SCHED_OTHER) == 0);

    struct timespec now;
    struct rusage usage;
    struct tms ticks;
    assert(clock() != -1 && times(&ticks) != -1 && getrusage(RUSAGE_SELF, &usage) == 0);
    assert(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) == 0 && localtime(&now.tv_sec));
    assert(signal(SIGALRM, SIG_IGN) != SIG_ERR && alarm(5) == 0 && raise(SIGALRM) == 0);

    assert(mmap(NULL, 1 << 30, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    assert(setlocale(LC_ALL, "") && usleep(30000) == 0);
    puts("done");
    return 0;
}
