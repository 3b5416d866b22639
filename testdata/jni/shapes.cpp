// Layers.act in C++, for names, members and references.
#include <jni.h>

namespace geometry {

struct Named {
    const char *name = "square";
};

template <typename T> class Square : public Named {
public:
    T side;
    T area(const T &scale) const;
};

template <typename T> T Square<T>::area(const T &scale) const { return side * side * scale; }

} // namespace geometry

extern "C" JNIEXPORT jint JNICALL Java_Layers_act(JNIEnv *, jclass, jstring, jobject) {
    geometry::Square<int> square;
    square.side = 3;
    return square.area(2);
}
