#include "support.h"

void Java_Data_fields(JNIEnv *env, jclass self, jobject target) {
#define FIELD(Type, name, descriptor, format, value) { \
        jfieldID id = J(GetFieldID, self, name, descriptor), static_id = J(GetStaticFieldID, self, "s" name, descriptor); \
        say(env, #Type " " format " " format, J(Get##Type##Field, target, id), J(GetStatic##Type##Field, self, static_id)); \
        J(Set##Type##Field, target, id, value); \
        J(SetStatic##Type##Field, self, static_id, value); \
    }
    FIELD(Boolean, "z", "Z", "%d", 0) FIELD(Byte, "b", "B", "%d", -100) FIELD(Char, "c", "C", "%d", 'x') FIELD(Short, "s", "S", "%d", -999)
    FIELD(Int, "i", "I", "%d", -5) FIELD(Long, "j", "J", "%ld", 1L << 44) FIELD(Float, "f", "F", "%g", 0.75f) FIELD(Double, "d", "D", "%g", 1e100)
    jfieldID id = J(GetFieldID, self, "l", "Ljava/lang/Object;"), static_id = J(GetStaticFieldID, self, "sl", "Ljava/lang/Object;");
    show(env, J(GetObjectField, target, id));
    J(SetObjectField, target, id, J(NewStringUTF, "new"));
    J(SetStaticObjectField, self, static_id, NULL);
}

jstring Java_Data_strings(JNIEnv *env, jclass self, jstring text) {
    jsize length = J(GetStringLength, text);
    const char *utf = J(GetStringUTFChars, text, NULL);
    const jchar *chars = J(GetStringChars, text, NULL);
    char utf_region[32];
    jchar region[2];
    J(GetStringUTFRegion, text, 3, 2, utf_region);
    J(GetStringRegion, text, 1, 2, region);
    say(env, "%d %d %zu %x %zu %x %x", length, J(GetStringUTFLength, text), strlen(utf), chars[0], strlen(utf_region), region[0], region[1]);
    jstring copy = J(NewStringUTF, utf);
    J(ReleaseStringUTFChars, text, utf);
    J(ReleaseStringChars, text, chars);
    jchar kept[32];
    chars = J(GetStringCritical, copy, NULL);
    memcpy(kept, chars, length * sizeof *chars);
    J(ReleaseStringCritical, copy, chars);
    return J(NewString, kept, length);
}

jobjectArray Java_Data_arrays(JNIEnv *env, jclass self) {
    jobjectArray all = J(NewObjectArray, 9, J(FindClass, "java/lang/Object"), self);
    int n = 0;
#define ARRAY(Type, type, value) { \
        jarray array = J(New##Type##Array, 4); \
        type buffer[2] = {value, 0}; \
        J(Set##Type##ArrayRegion, array, 1, 1, buffer); \
        J(Get##Type##ArrayRegion, array, 0, 2, buffer); \
        type *elements = J(Get##Type##ArrayElements, array, NULL); \
        elements[J(GetArrayLength, array) - 1] = buffer[1]; \
        J(Release##Type##ArrayElements, array, elements, 0); \
        J(SetObjectArrayElement, all, n++, array); \
    }
    ARRAY(Boolean, jboolean, 1) ARRAY(Byte, jbyte, -1) ARRAY(Char, jchar, 'q') ARRAY(Short, jshort, -2)
    ARRAY(Int, jint, -3) ARRAY(Long, jlong, -4) ARRAY(Float, jfloat, 5.5) ARRAY(Double, jdouble, 6.5)
    show(env, J(GetObjectArrayElement, all, 8));
    return all;
}

void Java_Data_elements(JNIEnv *env, jclass self, jintArray array) {
    jboolean is_copy = 0;
    jint *elements = J(GetIntArrayElements, array, &is_copy);
    elements[0] = 10 + is_copy;
    J(ReleaseIntArrayElements, array, elements, JNI_COMMIT);
    elements[1] = 20;
    J(ReleaseIntArrayElements, array, elements, JNI_ABORT);
}

/* Both are one array, which Java writes to meanwhile, as another thread might. */
void Java_Data_critical(JNIEnv *env, jclass self, jbyteArray from, jbyteArray to) {
    jmethodID write_last = J(GetStaticMethodID, self, "writeLast", "()V");
    jbyte *source = J(GetPrimitiveArrayCritical, from, NULL), *target = J(GetPrimitiveArrayCritical, to, NULL);
    target[1] = source[0] + 10;
    target[2] = source[1] + 10;
    J(CallStaticVoidMethod, self, write_last);
    J(ReleasePrimitiveArrayCritical, to, target, 0);
    J(ReleasePrimitiveArrayCritical, from, source, JNI_ABORT);
}

jobject Java_Data_buffers(JNIEnv *env, jclass self, jobject direct, jobject on_heap) {
    static char memory[] = "from C";
    char *bytes = J(GetDirectBufferAddress, direct);
    bytes[1] = bytes[0] + 1;
    say(env, "%ld %ld %p", J(GetDirectBufferCapacity, direct), J(GetDirectBufferCapacity, on_heap), J(GetDirectBufferAddress, on_heap));
    return J(NewDirectByteBuffer, memory, sizeof memory);
}

void Java_Data_references(JNIEnv *env, jclass self) {
    jmethodID collect = J(GetStaticMethodID, self, "collect", "()V");
    J(PushLocalFrame, 4);
    jweak dropped = J(NewWeakGlobalRef, J(NewStringUTF, "dropped"));
    jobject global = J(NewGlobalRef, J(NewStringUTF, "global"));
    jweak weak = J(NewWeakGlobalRef, global);
    jobject kept = J(PopLocalFrame, J(NewStringUTF, "kept"));
    J(CallStaticVoidMethod, self, collect);
    show(env, kept);
    show(env, J(NewLocalRef, weak));
    say(env, "%d %d %d %d %d %d", J(IsSameObject, dropped, NULL), J(IsSameObject, weak, global), J(GetObjectRefType, kept),
        J(GetObjectRefType, global), J(GetObjectRefType, weak), J(EnsureLocalCapacity, 100));
    J(DeleteGlobalRef, global);
    J(CallStaticVoidMethod, self, collect);
    show(env, J(NewLocalRef, weak));
    J(DeleteWeakGlobalRef, weak);
    /* More than the heap holds, unless deleted references let go. */
    for (int i = 0; i < 200; i++) J(DeleteLocalRef, J(NewByteArray, 1 << 20));
    show(env, kept);
}

void Java_Data_classes(JNIEnv *env, jclass self, jobject method, jobject field, jobject loader, jbyteArray file) {
    jclass string = J(FindClass, "java/lang/String"), sequence = J(FindClass, "java/lang/CharSequence");
    show(env, J(FindClass, "[[LData;"));
    show(env, J(GetSuperclass, string));
    show(env, J(GetSuperclass, sequence));
    show(env, J(GetModule, string));
    say(env, "%d %d %d %d", J(IsAssignableFrom, string, sequence), J(IsAssignableFrom, sequence, string), J(IsInstanceOf, method, string), J(IsInstanceOf, NULL, string));
    say(env, "%d %d", J(FromReflectedMethod, method) == J(GetStaticMethodID, self, "thrower", "()V"), J(GetStaticIntField, self, J(FromReflectedField, field)));
    show(env, J(ToReflectedMethod, string, J(GetMethodID, string, "indexOf", "(II)I"), 0));
    show(env, J(ToReflectedMethod, string, J(GetMethodID, string, "<init>", "([C)V"), 0));
    show(env, J(ToReflectedField, self, J(GetFieldID, self, "l", "Ljava/lang/Object;"), 0));
    jbyte *bytes = J(GetByteArrayElements, file, NULL);
    show(env, J(AllocObject, J(DefineClass, "Data$Defined", loader, bytes, J(GetArrayLength, file))));
    J(DefineClass, NULL, loader, bytes, 20);
    show_exception_class(env);
    J(ReleaseByteArrayElements, file, bytes, JNI_ABORT);
}

void Java_Data_failures(JNIEnv *env, jclass self) {
    jint buffer[4];
    jclass string = J(FindClass, "java/lang/String");
    jobjectArray strings = J(NewObjectArray, 1, string, NULL);
    J(FindClass, "no/Such"), show_exception(env);
    J(FindClass, "java.lang.String"), show_exception(env);
    J(FindClass, "Data$Broken"), show_exception(env);
    J(FindClass, "Data$Broken"), show_exception(env);
    J(GetMethodID, self, "thrower", "()V"), show_exception_class(env);
    J(GetFieldID, self, "i", "J"), show_exception_class(env);
    J(AllocObject, J(FindClass, "java/lang/Number")), show_exception(env);
    J(NewIntArray, -1), show_exception(env);
    J(NewLongArray, 1 << 28), show_exception(env);
    J(GetIntArrayRegion, J(NewIntArray, 2), 1, 2, buffer), show_exception(env);
    J(GetObjectArrayElement, strings, 1), show_exception(env);
    J(SetObjectArrayElement, strings, 0, self), show_exception(env);
    J(GetStringRegion, J(NewStringUTF, "a"), 1, 1, (jchar *) buffer), show_exception(env);
    J(CallIntMethod, NULL, J(GetMethodID, string, "length", "()I")), show_exception_class(env);
    jint status = J(MonitorExit, self);
    show_exception_class(env);
    J(CallStaticVoidMethod, self, J(GetStaticMethodID, self, "thrower", "()V"));
    jboolean pending = J(ExceptionCheck);
    J(ExceptionDescribe);
    say(env, "%d %d %d", status, pending, J(ExceptionCheck));
}

jint Java_Data_fail(JNIEnv *env, jclass self, jthrowable given) {
    if (given) J(Throw, given);
    else J(ThrowNew, J(FindClass, "java/lang/ArithmeticException"), "from C");
    return 1;
}
