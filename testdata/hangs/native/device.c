#include <jni.h>
#include <semaphore.h>

/* Waits for a device that never answers. */
JNIEXPORT void JNICALL Java_Device_read(JNIEnv *env, jobject device) {
    sem_t answered;
    sem_init(&answered, 0, 0);
    while (sem_wait(&answered) != 0) {
    }
}
