// A compact source file: no class declaration, and a main that is neither static nor takes arguments.

final ScopedValue<String> user = ScopedValue.newInstance();
int greetings;

void greet() {
    IO.println(++greetings + ": " + user.orElse("nobody"));
}

void main() {
    greet();
    ScopedValue.where(user, "outer").run(() -> {
        ScopedValue.where(user, "inner").run(this::greet);
        greet();
    });
    var walker = StackWalker.getInstance(StackWalker.Option.DROP_METHOD_INFO);
    IO.println(walker.walk(frames -> frames.map(StackWalker.StackFrame::getClassName).toList()));
}
