#include "support.h"
#include <pthread.h>
#include <semaphore.h>

static JavaVM *vm;
static sem_t gate;

__attribute__((constructor)) static void set_up(void) { sem_init(&gate, 0, 0); }

void Java_Threads_block(JNIEnv *env, jclass self) { while (sem_wait(&gate)) {} }
void Java_Threads_unblock(JNIEnv *env, jclass self) { sem_post(&gate); }
void Java_Threads_printInC(JNIEnv *env, jclass self) { printf("buffered until the exit\n"); }

void Java_Threads_spinUntilDone(JNIEnv *env, jclass self) {
    jfieldID done = J(GetStaticFieldID, self, "done", "Z");
    while (!J(GetStaticBooleanField, self, done)) {}
}

jint Java_Threads_countOnThread(JNIEnv *env, jclass self) {
    static __thread int count;
    return ++count;
}

void Java_Threads_addLocked(JNIEnv *env, jclass self, jobject lock, jint times) {
    jmethodID increment = J(GetStaticMethodID, self, "increment", "()V");
    while (times--) {
        J(MonitorEnter, lock);
        J(CallStaticVoidMethod, self, increment);
        J(MonitorExit, lock);
    }
}

struct guest {
    JavaVMAttachArgs args;
    jboolean daemon, fail;
    jint before, after, detached;
};

static void *run_guest(void *argument) {
    struct guest *guest = argument;
    JNIEnv *env;
    guest->before = (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8);
    if (guest->daemon) (*vm)->AttachCurrentThreadAsDaemon(vm, (void **) &env, &guest->args);
    else (*vm)->AttachCurrentThread(vm, (void **) &env, NULL);
    jclass self = J(FindClass, "Threads");
    J(MonitorEnter, J(GetStaticObjectField, self, J(GetStaticFieldID, self, "LOCK", "Ljava/lang/Object;")));
    J(CallStaticVoidMethod, self, J(GetStaticMethodID, self, "visit", "(Z)V"), guest->fail);
    guest->detached = (*vm)->DetachCurrentThread(vm);
    guest->after = (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8);
    return NULL;
}

void Java_Threads_attach(JNIEnv *env, jclass self, jstring name, jobject group, jboolean daemon, jboolean fail) {
    struct guest guest = {{JNI_VERSION_1_8, name ? (char *) J(GetStringUTFChars, name, NULL) : NULL, J(NewGlobalRef, group)}, daemon, fail};
    pthread_t thread;
    JNIEnv *again;
    J(GetJavaVM, &vm);
    pthread_create(&thread, NULL, run_guest, &guest);
    pthread_join(thread, NULL);
    (*vm)->AttachCurrentThread(vm, (void **) &again, NULL);
    say(env, "%d %d %d %d %d", guest.before, guest.detached, guest.after, again == env, (*vm)->DetachCurrentThread(vm));
}
