/* Tests find lines by the comments that end them. */
#define _GNU_SOURCE
#include <assert.h>
#include <jni.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define SEPARATE __attribute__((noipa))

enum colour { RED, GREEN };

struct point {
    int x, y;
};

typedef struct shape {
    const char *name;
    struct point corners[2];
    struct shape *next;
    enum colour colour;
    unsigned filled : 1;
    int depth : 5;
    double area;
    int (*measure)(struct shape *);
} shape;

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static volatile long ticks;
static int *volatile nowhere;

static inline __attribute__((always_inline)) int fetch(int *cells, int index) {
    return cells[index]; // fetch
}

SEPARATE static int crash(int index) {
    return fetch(nowhere, index) + 1; // crash
}

SEPARATE static int descend(int depth) {
    volatile char frame[4096];
    frame[0] = depth;
    return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}

SEPARATE int width(shape *s) {
    int across = s->corners[1].x - s->corners[0].x; // width
    return across;
}

SEPARATE static int call_back(JNIEnv *env, jclass class, int value) {
    jmethodID back = (*env)->GetStaticMethodID(env, class, "back", "(I)I"); // find back
    int doubled = (*env)->CallStaticIntMethod(env, class, back, value);     // call back
    return doubled + 1;                                                     // after back
}

SEPARATE static int draw(JNIEnv *env, jclass class, jobject argument) {
    shape last = {"last", {{0, 0}, {1, 1}}, NULL, RED, 0, 0, 1, width};
    shape box = {"box", {{1, 2}, {11, 22}}, &last, GREEN, 1, -3, 2.5, width};
    int total = width(&box);              // measure
    total += call_back(env, class, total); // draw
    printf("drawn %d\n", total);          // print
    return total;
}

SEPARATE static int add(int sum, int i) {
    return sum + i; // add
}

SEPARATE static void *count(void *unused) {
    int sum = 0;
    for (int i = 0; i < 20; i++) sum = add(sum, i);
    return (void *)(long)sum;
}

SEPARATE static int spin(int rounds) {
    while (rounds > 0) ticks++; // spin
    return ticks;
}

SEPARATE static int work(void) {
    struct timespec used;
    do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    while (used.tv_sec == 0 && used.tv_nsec < 200000000);
    return 0;
}

SEPARATE static int lock_gate(int result) {
    pthread_mutex_lock(&gate); // lock
    return result + ticks;
}

SEPARATE static void *crash_alone(void *unused) { return (void *)(long)(crash(2) + 1); }

SEPARATE static void *keep_gate(void *ready) {
    lock_gate(0);
    pthread_barrier_wait(ready);
    for (;;) pause();
}

/* Workers block every signal, as those of many libraries do. */
static pthread_t start(void *(*work)(void *), void *argument) {
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_create(&thread, NULL, work, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return thread;
}

static int join(pthread_t thread) {
    void *result;
    pthread_join(thread, &result);
    return (long)result;
}

static int wait_for_keeper(void) {
    static pthread_barrier_t ready;
    pthread_barrier_init(&ready, NULL, 2);
    pthread_setname_np(start(keep_gate, &ready), "keeper");
    pthread_barrier_wait(&ready);
    return lock_gate(0);
}

#define IS(name) (strcmp(which, name) == 0)

SEPARATE static int act(JNIEnv *env, jclass class, const char *which, jobject argument) {
    int local = 41;
    if (IS("draw")) return draw(env, class, argument) + 1;
    if (IS("crash")) return crash(local) + 1; // act crash
    if (IS("crash alone")) return join(start(crash_alone, NULL));
    if (IS("null call")) return ((int (*)(void))nowhere)() + 1;
    if (IS("overflow")) return descend(0) + 1;
    if (IS("assert")) assert(local == 42); // assert
    if (IS("exit")) exit(7);
    if (IS("spin")) return spin(local) + 1;
    if (IS("work")) return work() + 1;
    if (IS("lock")) return lock_gate(0) + lock_gate(1);
    if (IS("keeper")) return wait_for_keeper();
    if (IS("mutex")) return lock_gate(0) + 1;
    if (IS("mutex, then monitor")) return lock_gate(0) + (*env)->MonitorEnter(env, argument);
    if (IS("poll")) return poll(NULL, 0, 300);
    if (IS("write")) return write(1, "to 1\n", 5) + fprintf(stderr, "to 2\n");
    if (IS("count")) {
        pthread_t other = start(count, NULL);
        return (long)count(NULL) + join(other);
    }
    return -1;
}

JNIEXPORT jint JNICALL Java_Layers_act(JNIEnv *env, jclass class, jstring which, jobject argument) {
    const char *name = (*env)->GetStringUTFChars(env, which, NULL); // entry
    int result = act(env, class, name, argument);                   // dispatch
    (*env)->ReleaseStringUTFChars(env, which, name);
    return result;
}
