import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.io.BufferedReader;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;

/** A connection to Subject, and the means to describe what happens there without IDs or addresses. */
class Remote {
    static List<String> launcher;

    final VirtualMachine vm;
    final EventRequestManager requests;
    Process process;
    BufferedReader output;
    EventSet current;
    ThreadReference main;
    ClassType subject;

    /** Launches a part of Subject, and runs until its class is prepared. */
    Remote(String part) throws Exception {
        vm = System.getProperty("jdi") == null ? listenFor(part) : attachTo(part);
        requests = vm.eventRequestManager();
        next();
        ThreadStartRequest start = requests.createThreadStartRequest();
        start.addThreadFilter(vm.allThreads().stream().filter(t -> t.name().equals("main")).findFirst().orElseThrow());
        start.enable();
        next();
        requests.deleteEventRequest(start);
        ClassPrepareEvent prepared = awaitClass("Subject");
        main = prepared.thread();
        subject = (ClassType) prepared.referenceType();
    }

    /** The JDK's own client, unless the property jdi names the Bootstrap class of another. */
    static VirtualMachineManager manager() throws Exception {
        Class<?> bootstrap = Class.forName(System.getProperty("jdi", Bootstrap.class.getName()));
        return (VirtualMachineManager) bootstrap.getMethod("virtualMachineManager").invoke(null);
    }

    void launch(String part, String agentOptions) throws Exception {
        List<String> command = new ArrayList<>(launcher);
        command.add("-agentlib:jdwp=transport=dt_socket," + agentOptions);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "Subject", part));
        process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        output = process.inputReader();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    }

    VirtualMachine listenFor(String part) throws Exception {
        ListeningConnector connector = manager().listeningConnectors().stream()
                .filter(c -> c.name().equals("com.sun.jdi.SocketListen")).findFirst().orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("localAddress").setValue("127.0.0.1");
        arguments.get("timeout").setValue("100000");
        String address = connector.startListening(arguments);
        launch(part, "address=127.0.0.1" + address.substring(address.lastIndexOf(':')));
        try {
            return connector.accept(arguments);
        } finally {
            connector.stopListening(arguments);
        }
    }

    /** For a client that cannot be told to listen on loopback only. */
    VirtualMachine attachTo(String part) throws Exception {
        launch(part, "server=y,address=127.0.0.1:0");
        AttachingConnector connector = manager().attachingConnectors().get(0);
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("hostname").setValue("127.0.0.1");
        arguments.get("port").setValue(output.readLine().replaceAll(".* ", ""));
        return connector.attach(arguments);
    }

    static void say(Object... parts) {
        System.out.println(Arrays.stream(parts).map(Remote::show).collect(Collectors.joining(" ")));
    }

    interface Action {
        void run() throws Exception;
    }

    /** Says what a call gives or throws. */
    static void ask(String what, Callable<Object> call) {
        try {
            say(what, call.call());
        } catch (InvocationException e) {
            say(what, "throws in the target", e.exception());
        } catch (Exception e) {
            say(what, "throws", e.getClass().getSimpleName());
        }
    }

    static void attempt(String what, Action action) {
        ask(what, () -> {
            action.run();
            return "done";
        });
    }

    static String show(Object o) {
        if (o instanceof Collection<?> all) {
            return all.stream().map(Remote::show).collect(Collectors.joining(", ", "[", "]"));
        } else if (o instanceof StringReference text) {
            return text.value().chars().mapToObj(c -> c < 128 ? "" + (char) c : "\\u" + Integer.toHexString(c)).collect(Collectors.joining("", "\"", "\""));
        } else if (o instanceof CharValue c) {
            return "char " + (int) c.value();
        } else if (o instanceof ThreadReference thread) {
            return "thread " + thread.name();
        } else if (o instanceof ThreadGroupReference group) {
            return "group " + group.name();
        } else if (o instanceof ClassObjectReference mirror) {
            return "class " + show(mirror.reflectedType());
        } else if (o instanceof ArrayReference array) {
            return array.type().name() + show(array.getValues());
        } else if (o instanceof ObjectReference object) {
            return "a " + show(object.referenceType());
        } else if (o instanceof ReferenceType type) {
            return type.name().replaceAll("\\$\\$Lambda.*", "\\$\\$Lambda");
        } else if (o instanceof Location at) {
            return show(at.declaringType()) + "." + at.method().name() + ":" + at.lineNumber() + "@" + at.codeIndex();
        } else if (o instanceof StackFrame frame) {
            return show(frame.location());
        } else if (o instanceof Event event) {
            return showEvent(event);
        }
        return String.valueOf(o);
    }

    static String showEvent(Event event) {
        List<Object> parts = new ArrayList<>();
        parts.add(event.getClass().getSimpleName().replace("EventImpl", ""));
        if (event.request() != null && event.request().getProperty("name") != null) {
            parts.add(event.request().getProperty("name"));
        }
        if (event instanceof LocatableEvent e && e.location().declaringType().name().startsWith("Subject")) {
            parts.add(e.location());
        }
        if (event instanceof MethodExitEvent e) {
            parts.add(e.returnValue());
        } else if (event instanceof ExceptionEvent e) {
            Collections.addAll(parts, e.thread(), e.location().method().name(), e.exception(), "caught at", e.catchLocation());
        } else if (event instanceof ModificationWatchpointEvent e) {
            Collections.addAll(parts, e.field(), e.object(), "to", e.valueToBe());
        } else if (event instanceof WatchpointEvent e) {
            Collections.addAll(parts, e.field(), e.object(), e.valueCurrent());
        } else if (event instanceof ClassPrepareEvent e) {
            Collections.addAll(parts, e.referenceType(), e.thread());
        } else if (event instanceof ClassUnloadEvent e) {
            parts.add(e.className());
        } else if (event instanceof ThreadStartEvent e) {
            parts.add(e.thread());
        } else if (event instanceof ThreadDeathEvent e) {
            parts.add(e.thread());
        } else if (event instanceof MonitorContendedEnterEvent e) {
            parts.add(e.monitor());
        } else if (event instanceof MonitorContendedEnteredEvent e) {
            parts.add(e.monitor());
        } else if (event instanceof MonitorWaitEvent e) {
            Collections.addAll(parts, e.monitor(), e.timeout());
        } else if (event instanceof MonitorWaitedEvent e) {
            Collections.addAll(parts, e.monitor(), e.timedout());
        }
        return parts.stream().map(Remote::show).collect(Collectors.joining(" "));
    }

    /** Resumes from the last set of events, says what the next one holds, and returns its first event. */
    Event next() throws Exception {
        if (current != null) {
            resume();
        }
        return await();
    }

    void resume() {
        try {
            current.resume();
        } catch (VMDisconnectedException e) {
            // The program may end before the client has read the reply. Its last events are still queued.
        }
    }

    Event await() throws Exception {
        current = vm.eventQueue().remove(100_000);
        say("policy", current.suspendPolicy(), current);
        return current.eventIterator().nextEvent();
    }

    <R extends EventRequest> R on(String name, R request) {
        request.putProperty("name", name);
        request.enable();
        return request;
    }

    ClassPrepareEvent awaitClass(String name) throws Exception {
        ClassPrepareRequest request = requests.createClassPrepareRequest();
        request.addClassFilter(name);
        request.enable();
        ClassPrepareEvent event = (ClassPrepareEvent) next();
        requests.deleteEventRequest(request);
        return event;
    }

    ReferenceType type(String name) { return vm.classesByName(name).get(0); }

    static Method method(ReferenceType type, String name) { return type.methodsByName(name).get(0); }

    BreakpointRequest breakIn(String name) { return on(name, requests.createBreakpointRequest(method(subject, name).location())); }

    void runTo(String name) throws Exception {
        BreakpointRequest request = breakIn(name);
        next();
        requests.deleteEventRequest(request);
    }

    Value local(int depth, String name) throws Exception {
        StackFrame frame = main.frame(depth);
        return frame.getValue(frame.visibleVariableByName(name));
    }

    void setLocal(int depth, String name, Value value) throws Exception {
        StackFrame frame = main.frame(depth);
        frame.setValue(frame.visibleVariableByName(name), value);
    }

    StepRequest step(int size, int depth) {
        StepRequest request = requests.createStepRequest(main, size, depth);
        for (String pattern : List.of("java.*", "jdk.*", "sun.*")) {
            request.addClassExclusionFilter(pattern);
        }
        return request;
    }

    void stepOnce(int size, int depth) throws Exception {
        StepRequest request = step(size, depth);
        request.addCountFilter(1);
        request.enable();
        next();
        requests.deleteEventRequest(request);
    }

    /** Reports all further events, and how the program ends. */
    void finish() throws Exception {
        while (!(next() instanceof VMDeathEvent)) { }
        if (current.suspendPolicy() != EventRequest.SUSPEND_NONE) {
            say("at its death", subject.getValue(subject.fieldByName("counter")));
            resume();
        }
        reportExit();
    }

    void reportExit() throws Exception {
        say("output", output.lines().toList(), "exit", process.waitFor());
    }
}
