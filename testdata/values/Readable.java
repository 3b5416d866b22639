import java.io.*;
import java.math.*;
import java.net.*;
import java.nio.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.regex.Pattern;

public class Readable {
    record Point(int x, String label) { }
    static final List<Object> values = new ArrayList<>();
    static final List<String> expected = new ArrayList<>();

    static void reads(Object value, String text) { values.add(value); expected.add(text); }
    static void same(Object... all) { for (Object value : all) reads(value, value.toString()); }

    public static void main(String[] args) throws Exception {
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        Random random = new Random(1);
        for (int i = 0; i < 60; i++) {
            long seconds = random.nextLong() >> (24 + random.nextInt(40));
            int nanos = random.nextInt(1000) * (int) Math.pow(1000, random.nextInt(3)) * random.nextInt(2);
            Instant instant = Instant.ofEpochSecond(seconds, nanos);
            OffsetDateTime time = instant.atOffset(ZoneOffset.ofTotalSeconds(1800 * (random.nextInt(9) - 4)));
            same(instant, time, time.toLocalDate(), time.toLocalTime(), time.toLocalDateTime(), time.toOffsetTime(), time.toZonedDateTime());
            same(YearMonth.from(time), MonthDay.from(time), Year.from(time), Duration.ofSeconds(seconds, nanos));
            same(Period.of(random.nextInt(3) - 1, random.nextInt(2), random.nextInt(3) - 1), new UUID(random.nextLong(), random.nextLong()));
            same(BigDecimal.valueOf(seconds, random.nextInt(30) - 5), new BigInteger(200, random).negate());
            long millis = random.nextLong() >>> 22;
            same(new Date(millis), new java.sql.Date(millis), new java.sql.Time(millis), new java.sql.Timestamp(millis));
        }
        same(LocalTime.NOON, Duration.ZERO, Duration.ofHours(2), Duration.ofMillis(-500), Instant.MAX, LocalDate.MIN, BigDecimal.ZERO.setScale(2));
        same(ZonedDateTime.of(2024, 7, 1, 9, 30, 0, 0, ZoneId.of("Europe/Paris")), DayOfWeek.MONDAY, Locale.UK, Locale.GERMAN, StandardCharsets.UTF_8);
        same(Path.of("/tmp/a b/c.txt"), new File("x/y"), URI.create("https://u@h:1/p?q#f"), new URL("http://h/p?q#f"), Pattern.compile("a+\\d"));
        reads(URI.create("http://h/a/b").resolve("c?d"), "http://h/a/c?d");
        same(InetAddress.getLoopbackAddress(), InetSocketAddress.createUnresolved("h", 1), new InetSocketAddress(InetAddress.getByName("::1"), 80));
        same(Optional.empty(), Optional.of("x"), Optional.of(List.of(1, 2)), Optional.of(new Point(1, "p")), Optional.of(Map.of("k", Year.of(3))));
        same(OptionalInt.of(0), OptionalLong.empty(), OptionalDouble.of(0.5), Map.entry("k", 1), Currency.getInstance("EUR"));
        same(ByteBuffer.allocate(8).putInt(1), ByteBuffer.allocateDirect(2), IntBuffer.allocate(3), CharBuffer.wrap("abcd".toCharArray(), 1, 2));
        LongAdder adder = new LongAdder();
        adder.add(7);
        same(adder, new DoubleAdder(), new AtomicInteger(-1), new AtomicLong(1L << 40), new AtomicBoolean(true), new AtomicReference<>("r"));
        same(new AtomicReference<>(), new AtomicIntegerArray(new int[] {1, 2}), new Error(), new IllegalStateException("why"));
        same(new RuntimeException(new IOException("disk")), new StackTraceElement("a.B", "c", "B.java", 4));
        reads(new Exception("outer", new IOException("disk")), "java.lang.Exception: outer, caused by java.io.IOException: disk");
        reads(new CompletableFuture<>(), "Not completed");
        reads(CompletableFuture.completedFuture(4), "Completed normally: 4");
        reads(CompletableFuture.failedFuture(new Error("no")), "Completed exceptionally: java.lang.Error: no");
        FutureTask<String> task = new FutureTask<>(() -> "done");
        task.run();
        reads(task, "Completed normally: done");

        AtomicReference<Object> loop = new AtomicReference<>();
        loop.set(Optional.of(loop));
        reads(loop, "Optional[Optional[Optional]]");
        reads(new ConcurrentSkipListMap<>(Map.of(2, "b", 1, "a")), "{1: \"a\", 2: \"b\"}");
        reads(new TreeMap<>(Map.of(2, "b", 1, "a")).values(), "[\"a\", \"b\"]");
        reads(List.of(1, 2, 3).subList(1, 2), "[2]");
        reads(List.of(Year.of(1999), Optional.empty()), "[1999, Optional.empty]");
        reads(new ArrayList<>(List.of(1)) { int size = 9; }, "[1]");
    }
}
