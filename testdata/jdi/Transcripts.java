import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;
import java.util.concurrent.*;

/**
 * Debugs Subject through JDI and prints what it sees, which must be the same for every JVM.
 * Usage: java Transcripts SCENARIO LAUNCHER...
 */
@SuppressWarnings("deprecation")
public class Transcripts extends Remote {
    Transcripts(String part) throws Exception { super(part); }

    public static void main(String[] args) throws Exception {
        launcher = List.of(args).subList(1, args.length);
        switch (args[0]) {
            case "types" -> new Transcripts("values").types();
            case "values" -> new Transcripts("values").values();
            case "invocations" -> new Transcripts("values").invocations();
            case "steps" -> {
                new Transcripts("steps").stepThrough(StepRequest.STEP_LINE, StepRequest.STEP_INTO);
                new Transcripts("steps").stepThrough(StepRequest.STEP_MIN, StepRequest.STEP_OVER);
                new Transcripts("steps").mixedSteps();
            }
            case "events" -> {
                new Transcripts("events").colocatedEvents();
                new Transcripts("events").filters();
            }
            case "exceptions" -> new Transcripts("exceptions").exceptions();
            case "threads" -> new Transcripts("threads").threads();
            case "monitors" -> new Transcripts("monitors").monitors();
            case "frames" -> {
                new Transcripts("frames").frames();
                new Transcripts("hot").compiledFrames();
            }
            case "collection" -> {
                new Transcripts("collection").collection();
                new Transcripts("unloading").unloading();
            }
            case "redefinition" -> new Transcripts("frames").redefinition();
            case "endings" -> endings();
            case "virtual" -> new Transcripts("virtual").virtualThreads();
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    void types() throws Exception {
        say("at its preparation", subject.isPrepared(), subject.isVerified(), subject.isInitialized());
        runTo("mark");
        say("can", vm.canWatchFieldAccess(), vm.canGetBytecodes(), vm.canPopFrames(), vm.canForceEarlyReturn(), vm.canGetInstanceInfo(),
                vm.canRequestMonitorEvents(), vm.canUseSourceNameFilters(), vm.canGetConstantPool(), vm.canGetModuleInfo(), vm.canRedefineClasses(), vm.canAddMethod());
        say("version", vm.version().equals(System.getProperty("java.version")));
        say("class path", ((PathSearchingVirtualMachine) vm).classPath().equals(List.of(System.getProperty("java.class.path"))));
        for (String name : List.of("Subject$Shape", "Subject$Base", "Subject$Box", "int[]", "java.lang.Object[]")) {
            describe(type(name));
        }
        ClassType box = (ClassType) type("Subject$Box");
        say("hierarchy", box.superclass(), box.allInterfaces(), ((InterfaceType) type("Subject$Shape")).implementors());
        say("nested", new TreeSet<>(subject.nestedTypes()));
        say("visible", box.classLoader().visibleClasses().contains(box), box.classLoader().definedClasses().contains(subject));
        say("not loaded", vm.classesByName("Subject$Lazy"), "listed", vm.allClasses().contains(box));
        say("modules", box.module().name(), box.module().classLoader(), type("java.lang.String").module().name(),
                vm.allModules().containsAll(List.of(box.module(), type("java.lang.String").module())));
        say("synthetic", subject.methods().stream().filter(Method::isSynthetic).count());
        finish();
    }

    /** HotSpot lets bits of its own into modifiers, so only the language's are shown. */
    void describe(ReferenceType type) {
        say(type, type.signature(), type.genericSignature(), type.classLoader(), type.classObject(), type.isInitialized());
        ask("  modifiers", () -> type.modifiers() & ~0x20);
        ask("  source", type::sourceName);
        ask("  extension", type::sourceDebugExtension);
        ask("  version", () -> type.majorVersion() + "." + type.minorVersion());
        ask("  has constants", () -> type.constantPoolCount() > 0 && type.constantPool().length > 0);
        for (Field field : type.fields()) {
            say("  field", field.name(), field.signature(), field.genericSignature(), field.modifiers() & 0xff);
        }
        for (Method method : type.methods()) {
            say("  method", method.name(), method.signature(), method.modifiers(), method.location(), method.bytecodes().length, method.isObsolete());
            ask("    lines", method::allLineLocations);
            ask("    variables", () -> method.variables().stream().map(v -> v.name() + " " + v.signature() + " " + v.genericSignature() + " " + v.isArgument()).toList());
        }
    }

    void values() throws Exception {
        runTo("mark");
        say("stack", main.frames(), main.frames(1, 1));
        ask("too many frames", () -> main.frames(2, 5));
        StackFrame frame = main.frame(1);
        for (LocalVariable variable : frame.visibleVariables()) {
            say("local", variable.name(), variable.genericSignature(), frame.getValue(variable));
        }
        say("arguments", frame.getArgumentValues(), "this", frame.thisObject());
        ObjectReference box = (ObjectReference) local(1, "box");
        ReferenceType type = box.referenceType();
        for (Field field : type.allFields().stream().sorted(Comparator.comparing(Field::name)).toList()) {
            say("field", field.name(), box.getValue(field));
        }
        ObjectReference other = (ObjectReference) local(1, "other");
        say("instances", type.instances(0).size(), type.instances(1).size(), Arrays.toString(vm.instanceCounts(List.of(type, type("Subject$Base")))));
        ArrayReference numbers = (ArrayReference) box.getValue(type.fieldByName("numbers"));
        ArrayReference things = (ArrayReference) box.getValue(type.fieldByName("things"));
        say("referrers", numbers.referringObjects(0), other.referringObjects(0));
        for (Value value : List.of(vm.mirrorOf(false), vm.mirrorOf((byte) -9), vm.mirrorOf('\uffee'), vm.mirrorOf((short) -9),
                vm.mirrorOf(-9), vm.mirrorOf(-9L << 33), vm.mirrorOf(-0.5f), vm.mirrorOf(1e100))) {
            Field field = type.fieldByName(value.type().signature().toLowerCase());
            box.setValue(field, value);
            say("set", field.name(), box.getValue(field));
        }
        numbers.setValues(1, List.of(vm.mirrorOf(20), vm.mirrorOf(30)), 0, 2);
        things.setValue(1, vm.mirrorOf("new"));
        say("arrays", numbers, things, ((ArrayType) numbers.type()).newInstance(2), vm.mirrorOf("\0\u00e9\ud83d\ude00"));
        ask("past the end", () -> numbers.getValue(3));
        subject.setValue(subject.fieldByName("counter"), vm.mirrorOf(11));
        setLocal(1, "big", vm.mirrorOf(-77L));
        setLocal(1, "depth", vm.mirrorOf(8));
        setLocal(1, "shape", other);
        attempt("a wrong type", () -> setLocal(1, "shape", numbers));
        finish();
    }

    void invocations() throws Exception {
        ask("at a class's preparation", () -> subject.invokeMethod(main, method(subject, "add"), List.of(vm.mirrorOf(1), vm.mirrorOf(1)), 0));
        runTo("mark");
        ObjectReference box = (ObjectReference) local(1, "box");
        ClassType type = (ClassType) box.referenceType();
        InterfaceType shape = (InterfaceType) type("Subject$Shape");
        StackFrame stale = main.frame(0);
        int alone = ClassType.INVOKE_SINGLE_THREADED;
        ask("virtual", () -> box.invokeMethod(main, method(shape, "name"), List.of(), alone));
        ask("a stale frame", stale::thisObject);
        ask("non-virtual", () -> box.invokeMethod(main, method(type.superclass(), "name"), List.of(), ObjectReference.INVOKE_NONVIRTUAL));
        ask("double", () -> box.invokeMethod(main, method(type, "area"), List.of(), 0));
        ask("arguments", () -> box.invokeMethod(main, method(type, "mix"),
                List.of(vm.mirrorOf((byte) -1), vm.mirrorOf(1L << 35), vm.mirrorOf(2.5), vm.mirrorOf("four")), 0));
        ask("native", () -> box.invokeMethod(main, method(type, "getClass"), List.of(), 0));
        ask("unlinked", () -> box.invokeMethod(main, method(type, "missing"), List.of(), 0));
        ask("void", () -> subject.invokeMethod(main, method(subject, "mark"), List.of(), 0));
        ask("of an interface", () -> shape.invokeMethod(main, method(shape, "kind"), List.of(), 0));
        ask("throwing", () -> subject.invokeMethod(main, method(subject, "fail"), List.of(vm.mirrorOf("asked")), 0));
        ask("new", () -> type.newInstance(main, method(type, "<init>"), List.of(vm.mirrorOf(9)), 0).getValue(type.fieldByName("i")));
        ask("abstract", () -> type.superclass().newInstance(main, method(type.superclass(), "<init>"), List.of(), 0));
        ask("with another thread", () -> subject.invokeMethod(main, method(subject, "askHelper"), List.of(), 0));
        ClassType classes = (ClassType) type("java.lang.Class");
        ask("by its caller's loader", () -> classes.invokeMethod(main,
                classes.concreteMethodByName("forName", "(Ljava/lang/String;)Ljava/lang/Class;"), List.of(vm.mirrorOf("Subject$Lazy")), 0));
        ThreadReference idle = vm.allThreads().stream().filter(t -> t.name().equals("Reference Handler")).findFirst().orElseThrow();
        ask("not at an event", () -> subject.invokeMethod(idle, method(subject, "mark"), List.of(), 0));
        say("counts", main.suspendCount(), idle.suspendCount());

        EventSet outer = current;
        BreakpointRequest inside = breakIn("add");
        Future<Value> sum = ForkJoinPool.commonPool().submit(
                () -> subject.invokeMethod(main, method(subject, "add"), List.of(vm.mirrorOf(20), vm.mirrorOf(22)), 0));
        await();
        say("inside a call", main.frames());
        ask("a second call", () -> subject.invokeMethod(main, method(subject, "mark"), List.of(), 0));
        requests.deleteEventRequest(inside);
        current.resume();
        say("sum", sum.get(), main.frames(), main.suspendCount());
        current = outer;
        finish();
    }

    void stepThrough(int size, int depth) throws Exception {
        runTo("steps");
        step(size, depth).enable();
        finish();
    }

    void mixedSteps() throws Exception {
        stepOnce(StepRequest.STEP_LINE, StepRequest.STEP_INTO);
        stepOnce(StepRequest.STEP_LINE, StepRequest.STEP_OUT);
        runTo("add");
        stepOnce(StepRequest.STEP_LINE, StepRequest.STEP_OUT);
        stepOnce(StepRequest.STEP_MIN, StepRequest.STEP_INTO);
        stepOnce(StepRequest.STEP_LINE, StepRequest.STEP_OVER);
        runTo("fail");
        stepOnce(StepRequest.STEP_LINE, StepRequest.STEP_OUT);
        StepRequest third = step(StepRequest.STEP_LINE, StepRequest.STEP_OVER);
        third.addCountFilter(3);
        third.enable();
        finish();
    }

    void colocatedEvents() throws Exception {
        runTo("mark");
        MethodEntryRequest entries = requests.createMethodEntryRequest();
        entries.addClassFilter("Subject*");
        on("entry", entries);
        MethodExitRequest exits = requests.createMethodExitRequest();
        exits.addClassFilter("Subject*");
        exits.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
        on("exit", exits);
        Method add = method(subject, "add");
        for (String name : List.of("first", "second")) {
            BreakpointRequest request = requests.createBreakpointRequest(add.location());
            request.setSuspendPolicy(EventRequest.SUSPEND_NONE);
            on(name, request);
        }
        on("at the return", requests.createBreakpointRequest(add.locationOfCodeIndex(add.bytecodes().length - 1)));
        Field counter = subject.fieldByName("counter");
        on("read", requests.createAccessWatchpointRequest(counter));
        on("write", requests.createModificationWatchpointRequest(counter));
        StepRequest steps = on("step", step(StepRequest.STEP_LINE, StepRequest.STEP_INTO));
        for (int i = 0; i < 16; i++) {
            next();
        }
        requests.deleteEventRequest(steps);
        VMDeathRequest death = requests.createVMDeathRequest();
        on("death", death);
        finish();
    }

    void filters() throws Exception {
        runTo("mark");
        ObjectReference second = (ObjectReference) local(1, "second");
        ReferenceType box = second.referenceType();
        AccessWatchpointRequest reads = requests.createAccessWatchpointRequest(box.fieldByName("i"));
        reads.addInstanceFilter(second);
        reads.addThreadFilter(main);
        on("of one object", reads);
        BreakpointRequest counted = requests.createBreakpointRequest(method(subject, "add").location());
        counted.addCountFilter(2);
        on("second hit", counted);
        MethodEntryRequest entries = requests.createMethodEntryRequest();
        entries.addClassFilter(type("Subject$Base"));
        on("in a subclass", entries);
        ClassPrepareRequest prepared = requests.createClassPrepareRequest();
        prepared.addSourceNameFilter("Subj*");
        prepared.addClassExclusionFilter("*Box");
        on("by source", prepared);
        Event event;
        do {
            event = next();
        } while (!(event instanceof ClassPrepareEvent));
        ReferenceType lazy = ((ClassPrepareEvent) event).referenceType();
        say("before initialisation", lazy.isInitialized(), lazy.getValue(lazy.fieldByName("LIMIT")), lazy.getValue(lazy.fieldByName("NAME")), main.frames());
        on("just in time", requests.createModificationWatchpointRequest(lazy.fieldByName("value")));
        finish();
    }

    void exceptions() throws Exception {
        runTo("mark");
        ExceptionRequest caught = requests.createExceptionRequest(type("java.lang.Exception"), true, false);
        on("caught", caught);
        on("uncaught", requests.createExceptionRequest(null, false, true));
        on("start", requests.createThreadStartRequest());
        ThreadDeathRequest deaths = on("death", requests.createThreadDeathRequest());
        ExceptionEvent first = (ExceptionEvent) next();
        ask("a call while throwing", () -> first.exception().invokeMethod(main, method(first.exception().referenceType(), "getMessage"), List.of(), 0));
        Event event;
        do {
            event = next();
            if (event instanceof ThreadStartEvent e) {
                say("starting", e.thread().status(), e.thread().isSuspended(), e.thread().frameCount());
            }
        } while (!(event instanceof ThreadDeathEvent));
        say("dying", ((ThreadDeathEvent) event).thread().frameCount());
        requests.deleteEventRequests(requests.threadStartRequests());
        deaths.disable();
        finish();
    }

    void threads() throws Exception {
        runTo("mark");
        Map<String, ThreadReference> crew = new TreeMap<>();
        for (String name : List.of("unstarted", "ended", "sleeper", "parker", "waiter", "spinner", "blocked")) {
            ThreadReference thread = (ThreadReference) local(2, name);
            crew.put(name, thread);
            say(thread, thread.status(), thread.isSuspended(), thread.suspendCount(), thread.threadGroup(), vm.allThreads().contains(thread));
            ask("  has frames", () -> name.equals("spinner") || thread.frameCount() > 0);
            ask("  owns", thread::ownedMonitors);
            ask("  contends for", thread::currentContendedMonitor);
        }
        say("owned", main.ownedMonitors());
        for (MonitorInfo held : main.ownedMonitorsAndFrames()) {
            say("held", held.monitor(), held.stackDepth());
        }
        ObjectReference lock = (ObjectReference) subject.getValue(subject.fieldByName("LOCK"));
        say("lock", lock.owningThread(), lock.entryCount(), lock.waitingThreads());
        ObjectReference bell = (ObjectReference) local(2, "bell");
        say("bell", bell.owningThread(), bell.entryCount(), bell.waitingThreads());
        ThreadGroupReference group = (ThreadGroupReference) local(2, "group");
        say("groups", vm.topLevelThreadGroups(), group.parent(), group.threadGroups(), new TreeSet<>(group.threads().stream().map(ThreadReference::name).toList()));

        ThreadReference spinner = crew.get("spinner");
        Field counter = subject.fieldByName("counter");
        spinner.suspend();
        vm.suspend();
        say("counts", spinner.suspendCount(), main.suspendCount());
        vm.resume();
        Value before = subject.getValue(counter);
        for (int i = 0; i < 3; i++) {
            spinner.resume();
        }
        while (subject.getValue(counter).equals(before)) {
            Thread.sleep(1);
        }
        say("one runs", spinner.suspendCount(), spinner.isSuspended(), main.isSuspended());
        ask("its frames", spinner::frames);
        spinner.stop((ObjectReference) local(2, "fatal"));
        while (spinner.status() != ThreadReference.THREAD_STATUS_ZOMBIE) {
            Thread.sleep(1);
        }
        crew.get("sleeper").interrupt();
        finish();
    }

    void monitors() throws Exception {
        runTo("mark");
        ObjectReference gate = (ObjectReference) local(1, "gate");
        MonitorContendedEnterRequest enter = requests.createMonitorContendedEnterRequest();
        enter.addClassFilter(subject);
        enter.addThreadFilter(main);
        on("enter", enter);
        MonitorContendedEnteredRequest entered = requests.createMonitorContendedEnteredRequest();
        entered.addClassFilter("Subject");
        entered.addThreadFilter(main);
        on("entered", entered);
        MonitorWaitRequest wait = requests.createMonitorWaitRequest();
        wait.addClassFilter("Subject$Gate");
        on("wait", wait);
        MonitorWaitedRequest waited = requests.createMonitorWaitedRequest();
        waited.addClassFilter(gate.referenceType());
        on("waited", waited);
        next();
        say("owner", gate.owningThread(), "wanted", main.currentContendedMonitor());
        subject.setValue(subject.fieldByName("stage"), vm.mirrorOf(2));
        next();
        say("owner", gate.owningThread());
        next();
        say("owner", gate.owningThread());
        finish();
    }

    void frames() throws Exception {
        runTo("main");
        attempt("the oldest frame", () -> main.popFrames(main.frame(0)));
        BreakpointRequest inAdd = breakIn("add");
        next();
        main.popFrames(main.frame(1));
        say("popped", main.frames(), main.ownedMonitors());
        stepOnce(StepRequest.STEP_LINE, StepRequest.STEP_INTO);
        say("again with", main.frame(0).getArgumentValues());
        next();
        requests.deleteEventRequest(inAdd);
        attempt("a wrong type", () -> main.forceEarlyReturn(vm.mirrorOf("text")));
        MethodExitRequest exits = requests.createMethodExitRequest();
        exits.addClassFilter(subject);
        exits.addCountFilter(1);
        on("exit", exits);
        main.forceEarlyReturn(vm.mirrorOf(-5));
        say("still in", main.frame(0));
        next();
        runTo("guarded");
        stepOnce(StepRequest.STEP_LINE, StepRequest.STEP_OVER);
        main.forceEarlyReturn(vm.mirrorOf(77));
        stepOnce(StepRequest.STEP_MIN, StepRequest.STEP_OVER);
        say("owns", main.ownedMonitors());
        runTo("text");
        main.forceEarlyReturn(vm.mirrorOf("forced"));
        finish();
    }

    void compiledFrames() throws Exception {
        runTo("mark");
        say(main.frames(), local(1, "i"), local(3, "sum"));
        main.popFrames(main.frame(1));
        setLocal(1, "sum", vm.mirrorOf(5L));
        say(main.frames());
        runTo("leaf");
        main.forceEarlyReturn(vm.mirrorOf(1000));
        finish();
    }

    /** The file of a class, with one name or string in place of another of the same length. */
    static byte[] patched(String name, String old, String replacement) throws Exception {
        byte[] bytes = Transcripts.class.getResourceAsStream(name + ".class").readAllBytes();
        return new String(bytes, ISO_8859_1).replace(old, replacement).getBytes(ISO_8859_1);
    }

    void refuse(String what, byte[] bytes) {
        try {
            vm.redefineClasses(Map.of(subject, bytes));
            say(what, "is accepted");
        } catch (RuntimeException | LinkageError e) {
            // For a renamed method, HotSpot complains of whichever name lies first in its memory.
            say(what, e.toString().replaceAll("(?i)(add|delete) method", "add or delete method"));
        }
    }

    void redefinition() throws Exception {
        breakIn("text");
        next();
        refuse("garbage", new byte[] {1, 2, 3});
        refuse("another class", patched("Subject$Box", "", ""));
        refuse("another field", patched("Subject", "stage", "stagy"));
        refuse("another superclass", patched("Subject", "java/lang/Object\1", "java/lang/Number\1"));
        refuse("another method", patched("Subject", "askHelper", "askHelpes"));
        byte[] future = patched("Subject", "", "");
        future[7] = 120;
        refuse("a later version", future);
        vm.redefineClasses(Map.of(subject, patched("Subject", "usual", "fresh")));
        say("obsolete", main.frame(0).location().method().isObsolete(), main.frame(1).location().method().isObsolete(), main.frame(1));
        say("breakpoints", requests.breakpointRequests().size());
        main.popFrames(main.frame(0));
        stepOnce(StepRequest.STEP_LINE, StepRequest.STEP_INTO);
        finish();
    }

    void collection() throws Exception {
        breakIn("mark");
        next();
        ObjectReference pinned = (ObjectReference) subject.getValue(subject.fieldByName("kept"));
        ObjectReference loose = (ObjectReference) local(1, "other");
        say("weakly held", loose.referringObjects(0));
        pinned.disableCollection();
        next();
        say("collected", pinned.isCollected(), loose.isCollected());
        ask("a collected object", loose::entryCount);
        attempt("pinning it", loose::disableCollection);
        pinned.enableCollection();
        next();
        say("collected", pinned.isCollected());
        finish();
    }

    void unloading() throws Exception {
        runTo("mark");
        ClassUnloadRequest request = requests.createClassUnloadRequest();
        request.addClassFilter("Subject*");
        on("unload", request);
        next();
        say("listed", vm.classesByName("Subject$Plugin"));
        vm.suspend();
        subject.setValue(subject.fieldByName("done"), vm.mirrorOf(true));
        vm.resume();
        finish();
    }

    static void endings() throws Exception {
        Transcripts leaving = new Transcripts("frames");
        leaving.breakIn("add");
        leaving.next();
        leaving.main.suspend();
        leaving.vm.dispose();
        leaving.reportExit();

        Transcripts killing = new Transcripts("frames");
        killing.runTo("text");
        killing.vm.exit(7);
        killing.reportExit();

        Transcripts stopping = new Transcripts("exceptions");
        stopping.runTo("fail");
        ClassType error = (ClassType) stopping.type("java.lang.Error");
        stopping.main.stop(error.newInstance(stopping.main, error.concreteMethodByName("<init>", "()V"), List.of(), 0));
        stopping.finish();
    }

    void virtualThreads() throws Exception {
        BreakpointRequest request = requests.createBreakpointRequest(method(subject, "mark").location());
        request.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
        request.enable();
        ThreadReference thread = ((BreakpointEvent) next()).thread();
        java.lang.reflect.Method isVirtual = ThreadReference.class.getMethod("isVirtual");
        say("virtual", isVirtual.invoke(thread), isVirtual.invoke(main), thread.threadGroup(), vm.allThreads().contains(thread), thread.frame(0));
        ask("a call", () -> subject.invokeMethod(thread, method(subject, "add"), List.of(vm.mirrorOf(1), vm.mirrorOf(2)), ClassType.INVOKE_SINGLE_THREADED));
        ThreadDeathRequest any = requests.createThreadDeathRequest();
        any.addThreadFilter(thread);
        on("any", any);
        ThreadDeathRequest platform = requests.createThreadDeathRequest();
        platform.addThreadFilter(thread);
        ThreadDeathRequest.class.getMethod("addPlatformThreadsOnlyFilter").invoke(platform);
        on("platform", platform);
        finish();
    }
}
