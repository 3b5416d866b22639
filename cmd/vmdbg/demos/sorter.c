#include <jni.h>
#include <stdlib.h>

struct node {
    jobject word;
    struct node *next;
};

struct sorter {
    JNIEnv *env;
    jclass class;
    jmethodID compare;
    struct node *first;
};

static int comes_before(struct sorter *s, jobject a, jobject b) {
    return (*s->env)->CallStaticIntMethod(s->env, s->class, s->compare, a, b) < 0;
}

static void insert(struct sorter *s, jobject word) {
    struct node **link = &s->first;
    while (*link != NULL && comes_before(s, (*link)->word, word))
        link = &(*link)->next;
    struct node *added = malloc(sizeof *added);
    added->word = word;
    added->next = *link;
    *link = added;
}

/* The list must not be empty. */
static jobject take_first(struct sorter *s) {
    struct node *taken = s->first;
    jobject word = taken->word;
    s->first = taken->next;
    free(taken);
    return word;
}

JNIEXPORT void JNICALL Java_Sorter_sort(JNIEnv *env, jclass class, jobjectArray words, jint count) {
    struct sorter s = {env, class, NULL, NULL};
    s.compare = (*env)->GetStaticMethodID(env, class, "compare", "(Ljava/lang/String;Ljava/lang/String;)I");
    for (int i = 0; i < count; i++)
        insert(&s, (*env)->GetObjectArrayElement(env, words, i));
    int i = 0;
    do
        (*env)->SetObjectArrayElement(env, words, i, take_first(&s));
    while (++i < count);
}
