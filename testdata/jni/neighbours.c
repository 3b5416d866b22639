/* This is linked against libjvm.so and libjava.so, and on purpose not against libm. */
#include <errno.h>
#include <jni.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

jstring JNU_NewStringPlatform(JNIEnv *env, const char *text);

static volatile int ticks;
static JavaVM *vm;
static sem_t destroyed;
static sigjmp_buf escape;
static struct sigaction displaced;

/* Its frame is larger than any goroutine's spare stack. */
static void tick(int signal) {
    volatile char frame[8192];
    for (unsigned i = 0; i < sizeof frame; i++) frame[i] = signal;
    ticks++;
}

__attribute__((constructor)) static void early(void) { signal(SIGVTALRM, tick); }

__attribute__((destructor)) static void late(void) { puts("destructor"); }

static void bye(void) { puts("atexit"); }

static void recover(int signal) { siglongjmp(escape, signal); }

static void destroy(void *value) {
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) == JNI_EDETACHED) ticks = (long)value;
    sem_post(&destroyed);
}

static int every(int microseconds) {
    struct itimerval often = {{0, microseconds}, {0, microseconds}};
    return setitimer(ITIMER_VIRTUAL, &often, NULL);
}

static void *write_to_nobody(void *unused) {
    int ends[2];
    if (pipe(ends) != 0 || close(ends[0]) != 0) return NULL;
    return (void *)(long)(write(ends[1], "x", 1) < 0 ? errno : 0);
}

static void *fault(void *unused) {
    struct sigaction action = {.sa_handler = recover};
    sigaction(SIGSEGV, &action, &displaced);
    long signal = sigsetjmp(escape, 1);
    if (signal == 0) *(volatile int *)16 = 1;
    sigaction(SIGSEGV, &displaced, NULL);
    return (void *)signal;
}

static void *raise_tick(void *unused) {
    ticks = 0;
    raise(SIGVTALRM);
    return (void *)(long)ticks;
}

static int on_own_thread(void *(*work)(void *)) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, &result);
    return (long)result;
}

#define IS(name) (strcmp(which, name) == 0)

static int critical(JNIEnv *env, const char *which, jintArray array) {
    jboolean copy;
    jint *cells = (*env)->GetPrimitiveArrayCritical(env, array, &copy);
    if (!IS("scratch") || copy) cells[0] = 10;
    if (IS("commit twice") && copy) (*env)->ReleasePrimitiveArrayCritical(env, array, cells, JNI_COMMIT);
    if (IS("commit twice")) cells[1] = 20;
    (*env)->ReleasePrimitiveArrayCritical(env, array, cells, IS("commit twice") ? 0 : IS("commit") ? JNI_COMMIT : JNI_ABORT);
    return copy;
}

static int act(JNIEnv *env, const char *which, jobject argument) {
    if (IS("libm")) return pow(2 + !env, 3 + !env);
    if (IS("atexit")) return atexit(bye);
    if (IS("exit")) exit(7);
    if (IS("setenv")) return setenv("FROM_C", "yes", 1);
    if (IS("locale")) return mbstowcs(NULL, "caf\xc3\xa9", 0);
    if (IS("handler")) return every(1000);
    if (IS("ticks")) return ticks;
    if (IS("quiet")) return every(0);
    if (IS("pipe")) return on_own_thread(write_to_nobody);
    if (IS("raise")) return on_own_thread(raise_tick);
    if (IS("fault")) return (long)fault(NULL) + on_own_thread(fault);
    if (IS("default")) return signal(SIGALRM, SIG_IGN) == SIG_DFL && signal(SIGKILL, tick) == SIG_ERR && errno == EINVAL;
    if (IS("scratch") || IS("abort") || IS("commit") || IS("commit twice")) return critical(env, which, argument);
    if (IS("fd")) {
        jfieldID fd = (*env)->GetFieldID(env, (*env)->GetObjectClass(env, argument), "fd", "I");
        return write((*env)->GetIntField(env, argument, fd), "from C", 6);
    }
    if (IS("child")) {
        FILE *child = popen("true", "r");
        int ready = poll(NULL, 0, 200);
        pclose(child);
        return ready;
    }
    if (IS("fork")) {
        int status;
        if (fork() == 0) abort();
        wait(&status);
        return WTERMSIG(status);
    }
    if (IS("set key")) {
        pthread_key_t key;
        (*env)->GetJavaVM(env, &vm);
        sem_init(&destroyed, 0, 0);
        return pthread_key_create(&key, destroy) || pthread_setspecific(key, (void *)77);
    }
    if (IS("await destructor")) return sem_wait(&destroyed) + ticks;
    if (IS("libjvm")) {
        JavaVM *found, *own;
        jsize count;
        (*env)->GetJavaVM(env, &own);
        return JNI_GetCreatedJavaVMs(&found, 1, &count) == JNI_OK && count == 1 && found == own;
    }
    return -1;
}

JNIEXPORT jint JNICALL Java_Neighbours_act(JNIEnv *env, jclass class, jstring which, jobject argument) {
    const char *name = (*env)->GetStringUTFChars(env, which, NULL);
    int result = act(env, name, argument);
    (*env)->ReleaseStringUTFChars(env, which, name);
    return result;
}

JNIEXPORT jstring JNICALL Java_Neighbours_platformString(JNIEnv *env, jclass class) { return JNU_NewStringPlatform(env, "caf\xc3\xa9"); }
