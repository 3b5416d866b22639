import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.nio.file.Path;
import java.util.Arrays;

/** Functions LIBRARY: the foreign function API, in the words that JDK 21 and 25 share. */
public class Functions {
    static final Linker linker = Linker.nativeLinker();
    static final Arena arena = Arena.global();
    static final StructLayout PAIR = MemoryLayout.structLayout(JAVA_LONG, JAVA_DOUBLE);
    static final StructLayout LARGE = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(7, JAVA_INT));
    static final StructLayout ODD = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(3, JAVA_BYTE));
    static SymbolLookup symbols;
    static Thread attached;

    static MethodHandle function(String name, FunctionDescriptor type, Linker.Option... options) {
        return linker.downcallHandle(symbols.find(name).orElseThrow(), type, options);
    }

    static MemorySegment stub(String name, FunctionDescriptor type, Arena lifetime) throws Exception {
        return linker.upcallStub(MethodHandles.lookup().findStatic(Functions.class, name, type.toMethodType()), type, lifetime);
    }

    static MemorySegment text(String text) {
        return arena.allocate(64).copyFrom(MemorySegment.ofArray(text.getBytes()));
    }

    static MemorySegment ints(int... values) {
        return arena.allocate(4L * values.length, 4).copyFrom(MemorySegment.ofArray(values));
    }

    static MemorySegment pair(long count, double weight) {
        MemorySegment pair = arena.allocate(PAIR);
        pair.set(JAVA_LONG, 0, count);
        pair.set(JAVA_DOUBLE, 8, weight);
        return pair;
    }

    static int compare(MemorySegment a, MemorySegment b) {
        return Integer.compare(a.reinterpret(4).get(JAVA_INT, 0), b.reinterpret(4).get(JAVA_INT, 0));
    }

    static MemorySegment mix(MemorySegment pair, int a, int b, int c, int d, int e, int f, float g) {
        return pair(pair.get(JAVA_LONG, 0) + a + b + c + d + e + f, pair.get(JAVA_DOUBLE, 8) + g);
    }

    static MemorySegment work(MemorySegment argument) {
        attached = Thread.currentThread();
        System.out.println(argument.address() + " on a daemon: " + attached.isDaemon());
        return MemorySegment.NULL;
    }

    public static void main(String[] args) throws Throwable {
        symbols = SymbolLookup.libraryLookup(Path.of(args[0]), arena).or(linker.defaultLookup());
        System.out.println(symbols.find("absent").isPresent() + " " + SymbolLookup.libraryLookup("libm.so.6", arena).find("cos").isPresent());
        System.load(args[0]);
        System.out.println(SymbolLookup.loaderLookup().find("halve").equals(symbols.find("halve")));
        try {
            SymbolLookup.libraryLookup("libabsent.so", arena);
        } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
        }
        scalars();
        structs();
        upcalls();
        heapSegments();
    }

    static void scalars() throws Throwable {
        MethodHandle narrow = function("narrow", FunctionDescriptor.of(JAVA_BYTE, JAVA_INT));
        long sum = 0;
        for (int i = 0; i < 700; i++) sum += (byte) narrow.invokeExact(i);
        System.out.println(sum + " " + function("is_odd", FunctionDescriptor.of(JAVA_BOOLEAN, JAVA_SHORT)).invoke((short) -3));
        System.out.println(function("halve", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT)).invoke(5f));
        System.out.println(function("many", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT, JAVA_LONG, JAVA_BYTE, JAVA_SHORT, JAVA_INT, JAVA_INT,
                JAVA_BYTE, JAVA_LONG, JAVA_DOUBLE, JAVA_FLOAT, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_FLOAT, ODD))
            .invoke(1, 1L << 40, (byte) 3, (short) -4, 5, 6, (byte) -7, 8L, .5, .25f, 11., 12., 13., 14., 15., 16., .125f, text("abc").asSlice(0, 3)));

        MemorySegment buffer = arena.allocate(64);
        int length = (int) function("snprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_INT, JAVA_DOUBLE, ADDRESS),
            Linker.Option.firstVariadicArg(3)).invoke(buffer, 64L, text("%d %.2f %s"), -1, 2.5, text("end"));
        System.out.println(new String(buffer.toArray(JAVA_BYTE), 0, length));

        MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
        Object result = function("chdir", FunctionDescriptor.of(JAVA_INT, ADDRESS), Linker.Option.captureCallState("errno")).invoke(state, text("/absent"));
        System.out.println(result + ", errno " + state.get(JAVA_INT, 0));
    }

    static void structs() throws Throwable {
        var swapped = (MemorySegment) function("swap", FunctionDescriptor.of(PAIR, PAIR)).invoke(arena, pair(3, 7.5));
        System.out.println(swapped.get(JAVA_LONG, 0) + " " + swapped.get(JAVA_DOUBLE, 8));
        var reversed = (MemorySegment) function("reverse", FunctionDescriptor.of(LARGE, LARGE)).invoke(arena, ints(1, 2, 3, 4, 5, 6, 7));
        System.out.println(Arrays.toString(reversed.toArray(JAVA_INT)));
    }

    static void upcalls() throws Throwable {
        MemorySegment cells = ints(5, -1, 9, 3);
        try (Arena lifetime = Arena.ofConfined()) {
            function("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS))
                .invoke(cells, 4L, 4L, stub("compare", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS), lifetime));
        }
        System.out.println(Arrays.toString(cells.toArray(JAVA_INT)));
        var mix = stub("mix", FunctionDescriptor.of(PAIR, PAIR, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_FLOAT), arena);
        System.out.println(function("apply", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS, PAIR)).invoke(mix, pair(100, 2.5)));
        function("on_thread", FunctionDescriptor.ofVoid(ADDRESS)).invoke(stub("work", FunctionDescriptor.of(ADDRESS, ADDRESS), arena));
        System.out.println("alive: " + attached.isAlive());
    }

    static void heapSegments() throws Throwable {
        if (Runtime.version().feature() > 21) {
            var critical = (Linker.Option) Linker.Option.class.getMethod("critical", boolean.class).invoke(null, true);
            int[] cells = {1, 2, 3, 4};
            MemorySegment segment = MemorySegment.ofArray(cells);
            function("memmove", FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG), critical).invoke(segment.asSlice(4), segment, 8L);
            System.out.println(Arrays.toString(cells));
        }
    }
}
