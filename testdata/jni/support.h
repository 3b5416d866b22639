#include <jni.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define J(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)

static inline void show(JNIEnv *env, jobject value) {
    jclass system = J(FindClass, "java/lang/System");
    jobject out = J(GetStaticObjectField, system, J(GetStaticFieldID, system, "out", "Ljava/io/PrintStream;"));
    J(CallVoidMethod, out, J(GetMethodID, J(GetObjectClass, out), "println", "(Ljava/lang/Object;)V"), value);
}

/* Prints through System.out, to keep the order of Java's and C's lines. */
static inline void say(JNIEnv *env, const char *format, ...) {
    char text[512];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    show(env, J(NewStringUTF, text));
}

static inline jthrowable take_exception(JNIEnv *env) {
    jthrowable thrown = J(ExceptionOccurred);
    J(ExceptionClear);
    return thrown;
}

static inline void show_exception(JNIEnv *env) { show(env, take_exception(env)); }

/* For exceptions whose messages differ between JDK releases. */
static inline void show_exception_class(JNIEnv *env) { show(env, J(GetObjectClass, take_exception(env))); }
