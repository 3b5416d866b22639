#include "support.h"
#include <unistd.h>

static void stay(JNIEnv *env, jclass self, jboolean calling_jni) {
    for (;;) {
        if (calling_jni) J(ExceptionCheck);
        else pause();
    }
}

jint JNI_OnLoad(JavaVM *vm, void *reserved) {
    static int loads;
    JNIEnv *env;
    JNINativeMethod method = {"forever", "(Z)V", stay};
    if (++loads > 1) return JNI_ERR;
    (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8);
    J(RegisterNatives, J(FindClass, "Stuck"), &method, 1);
    return JNI_VERSION_1_8;
}
