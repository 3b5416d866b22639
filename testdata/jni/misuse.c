#include "support.h"
#include <pthread.h>

static void *borrow(void *env) { (*(JNIEnv *) env)->FindClass(env, "Misuse"); return NULL; }

jstring Java_Misuse_commit(JNIEnv *env, jclass self, jstring mistake) {
    static jclass from_last_call;
    const char *name = J(GetStringUTFChars, mistake, NULL);
    pthread_t thread;
#define WHEN(text) if (!strcmp(name, text))
    WHEN("stale") J(GetSuperclass, from_last_call);
    WHEN("wild") J(GetObjectClass, (jobject) 0x1234560);
    WHEN("class") J(GetMethodID, mistake, "length", "()I");
    WHEN("id") J(CallStaticVoidMethod, self, (jmethodID) J(GetFieldID, self, "wide", "J"));
    WHEN("field") J(GetIntField, J(AllocObject, self), J(GetFieldID, self, "wide", "J"));
    WHEN("argument") J(CallStaticVoidMethod, self, J(GetStaticMethodID, self, "take", "(Ljava/lang/String;)V"), self);
    WHEN("address") J(NewStringUTF, (char *) 0x10000);
    WHEN("release") J(ReleaseStringUTFChars, mistake, name + 1);
    WHEN("fatal") J(FatalError, "giving up");
    WHEN("thread") pthread_create(&thread, NULL, borrow, env), pthread_join(thread, NULL);
    WHEN("result") return self;
    from_last_call = self;
    return NULL;
}
