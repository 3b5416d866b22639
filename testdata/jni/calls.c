#include "support.h"

static jclass calls;
static jmethodID up;
static int loads;

static jint twice(JNIEnv *env, jclass self, jint value) { return 2 * value; }
static jint thrice(JNIEnv *env, jclass self, jint value) { return 3 * value; }

static jint bind(JNIEnv *env, char *name, char *descriptor, void *function) {
    JNINativeMethod method = {name, descriptor, function};
    return J(RegisterNatives, calls, &method, 1);
}

jint JNI_OnLoad(JavaVM *vm, void *reserved) {
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **) &env, 0x7fff) != JNI_EVERSION || (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
    calls = J(NewGlobalRef, J(FindClass, "Calls"));
    up = J(GetStaticMethodID, calls, "up", "(I)I");
    loads++;
    return bind(env, "registered", "(I)I", twice) == JNI_OK ? JNI_VERSION_1_8 : JNI_ERR;
}

jstring Java_Calls_onLoad(JNIEnv *env, jclass self) {
    char text[64];
    sprintf(text, "%d load, version %x", loads, J(GetVersion));
    return J(NewStringUTF, text);
}

jint Java_Calls_rebind(JNIEnv *env, jclass self, jint how) {
    switch (how) {
    case 0: return bind(env, "registered", "(I)I", thrice);
    case 1: return bind(env, "registered", "(J)I", thrice);
    case 2: return bind(env, "up", "(I)I", thrice);
    default: return J(UnregisterNatives, self);
    }
}

jboolean Java_Calls_not(JNIEnv *env, jclass self, jboolean value) { return value ? 0 : 2; }
jbyte Java_Calls_narrow(JNIEnv *env, jclass self, jint value) { return value; }
jchar Java_Calls_next(JNIEnv *env, jclass self, jchar value) { return value + 1; }
jshort Java_Calls_negate(JNIEnv *env, jclass self, jshort value) { return -value; }
jfloat Java_Calls_half(JNIEnv *env, jclass self, jfloat value) { return value / 2; }
jstring Java_Calls_over__I(JNIEnv *env, jclass self, jint value) { return J(NewStringUTF, "int"); }
jstring Java_Calls_over___3Ljava_lang_String_2_3_3J(JNIEnv *env, jclass self, jobject a, jobject b) { return J(NewStringUTF, a || b ? "arrays" : "nulls"); }
jstring Java_Calls_gr_000f6_000dfe_11_00024(JNIEnv *env, jclass self) { return J(NewStringUTF, "escaped"); }
jint Java_Calls_down(JNIEnv *env, jclass self, jint depth) { return J(CallStaticIntMethod, self, up, depth); }

jdouble Java_Calls_mix(JNIEnv *env, jclass self, jint a, jdouble b, jlong c, jfloat d, jbyte e, jdouble f, jshort g, jdouble h, jchar i,
                       jdouble j, jboolean k, jdouble l, jint m, jdouble n, jlong o, jdouble p, jfloat q, jstring r, jdouble s, jint t) {
    say(env, "%d %g %ld %g %d %g %d %g %d %g %d %g %d %g %ld %g %g %d %g %d", a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, J(GetStringLength, r), s, t);
    return q / s;
}

jlong Java_Calls_sum(JNIEnv *env, jclass self, jint a, jlong b, jint c, jlong d, jint e, jlong f, jint g, jlong h, jint i, jlong j) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + j;
}

jboolean Java_Calls_locked(JNIEnv *env, jobject self) {
    jclass thread = J(FindClass, "java/lang/Thread");
    return J(CallStaticBooleanMethod, thread, J(GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z"), self);
}

static void call_with_list(JNIEnv *env, jmethodID method, ...) {
    va_list args;
    va_start(args, method);
    J(CallStaticVoidMethodV, calls, method, args);
    va_end(args);
}

void Java_Calls_many(JNIEnv *env, jclass self) {
    jmethodID take = J(GetStaticMethodID, self, "take", "(ZBCSIJFDLjava/lang/String;DDDDDDFIDJLjava/lang/Object;)V");
    jstring text = J(NewStringUTF, "nine");
#define ARGS 1, -2, 'c', -4, 5, 6L << 40, 7.5f, 8.5, text, 10., 11., 12., 13., 14., 15., 16.25f, 17, 18., -19L, self
    J(CallStaticVoidMethod, self, take, ARGS);
    call_with_list(env, take, ARGS);
    jvalue v[20];
    memset(v, 0xAB, sizeof v);
    v[0].z = 0, v[1].b = -2, v[2].c = 'c', v[3].s = -4, v[4].i = 5, v[5].j = 6, v[6].f = 7.5, v[7].d = 8.5, v[8].l = text;
    for (int i = 9; i < 15; i++) v[i].d = i;
    v[15].f = 16.25, v[16].i = 17, v[17].d = 18, v[18].j = -19, v[19].l = NULL;
    J(CallStaticVoidMethodA, self, take, v);
}

void Java_Calls_results(JNIEnv *env, jclass self, jobject target) {
#define CALL(Type, name, descriptor, format) { \
        jmethodID id = J(GetMethodID, self, name, descriptor); \
        say(env, #Type " " format " " format " " format, J(Call##Type##Method, target, id), J(Call##Type##MethodA, target, id, NULL), \
            J(CallNonvirtual##Type##Method, target, self, id)); \
    }
    CALL(Boolean, "z", "()Z", "%d") CALL(Byte, "b", "()B", "%d") CALL(Char, "c", "()C", "%d") CALL(Short, "s", "()S", "%d")
    CALL(Int, "i", "()I", "%d") CALL(Long, "j", "()J", "%ld") CALL(Float, "f", "()F", "%g") CALL(Double, "d", "()D", "%g")
    say(env, "%g %g", J(CallStaticFloatMethod, self, J(GetStaticMethodID, self, "sf", "(F)F"), 1.5f),
        J(CallStaticDoubleMethod, self, J(GetStaticMethodID, self, "sd", "(D)D"), 1.5));
    jmethodID constructor = J(GetMethodID, self, "<init>", "(FJ)V");
    show(env, J(NewObject, self, constructor, 0.5f, 9L));
    show(env, J(NewObjectA, self, constructor, (jvalue[]) {{.f = 2}, {.j = 3}}));
    jobject blank = J(AllocObject, self);
    show(env, blank);
    J(CallNonvirtualVoidMethod, blank, self, constructor, 4.f, 5L);
    show(env, blank);
}

void Java_Calls_dispatch(JNIEnv *env, jclass self, jobject derived) {
    jclass base = J(FindClass, "Calls$Base");
    jmethodID who = J(GetMethodID, base, "who", "()Ljava/lang/String;");
    show(env, J(CallObjectMethod, derived, who));
    show(env, J(CallNonvirtualObjectMethod, derived, base, who));
    show(env, J(CallObjectMethod, derived, J(GetMethodID, base, "name", "()Ljava/lang/String;")));
    show(env, J(CallObjectMethod, derived, J(GetMethodID, J(FindClass, "Calls$Named"), "name", "()Ljava/lang/String;")));
}
