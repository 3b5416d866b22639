#include <jni.h>

JNIEXPORT jint JNICALL Java_Crossings_add(JNIEnv *env, jclass class, jint a, jint b) { return a + b; }

JNIEXPORT jint JNICALL Java_Crossings_addThroughJava(JNIEnv *env, jclass class, jint a, jint b) {
    static jmethodID sum;
    if (sum == NULL) sum = (*env)->GetStaticMethodID(env, class, "sum", "(II)I");
    return (*env)->CallStaticIntMethod(env, class, sum, a, b);
}
