#include <pthread.h>
#include <stdbool.h>

struct pair {
    long count;
    double weight;
};

struct large {
    int cells[7];
};

struct odd {
    char bytes[3];
};

signed char narrow(int value) { return value; }

bool is_odd(short value) { return value & 1; }

float halve(float value) { return value / 2; }

double many(int a, long b, char c, short d, int e, int f, signed char g, long h, double i, float j, double k, double l,
            double m, double n, double o, double p, float q, struct odd r) {
    return a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r.bytes[2];
}

struct pair swap(struct pair pair) { return (struct pair){pair.weight, pair.count}; }

struct large reverse(struct large large) {
    struct large result;
    for (int i = 0; i < 7; i++) result.cells[i] = large.cells[6 - i];
    return result;
}

double apply(struct pair (*mix)(struct pair, int, int, int, int, int, int, float), struct pair pair) {
    struct pair mixed = mix(pair, 1, 2, 3, 4, 5, -6, 0.5f);
    return mixed.count + mixed.weight + pair.weight;
}

void on_thread(void *(*work)(void *)) {
    pthread_t thread;
    pthread_create(&thread, 0, work, (void *)42);
    pthread_join(thread, 0);
}
