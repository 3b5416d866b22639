import java.io.IOException;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.util.*;
import java.util.concurrent.TimeUnit;

/** java.nio.file: trees, links, attributes, copies, file stores and watching. */
public class NioFiles {
    interface Action { Object run() throws Exception; }

    static Path dir;

    static void show(String label, Action action) {
        String result;
        try { result = String.valueOf(action.run()); } catch (Exception e) { result = e.toString(); }
        System.out.println(label + ": " + result.replace(dir.toString(), "DIR"));
    }

    public static void main(String[] args) throws Exception {
        dir = Files.createTempDirectory("nio").toRealPath();
        Path deep = Files.createDirectories(dir.resolve("a/b c"));
        Path file = Files.writeString(deep.resolve("f.txt"), "one\ntwo\n");
        Files.writeString(file, "three\n", StandardOpenOption.APPEND);
        show("lines", () -> Files.readAllLines(file) + " " + Files.size(file));
        show("missing", () -> Files.readString(dir.resolve("missing")));
        show("exists", () -> Files.createFile(file));
        show("not empty", () -> { Files.delete(deep); return "deleted"; });
        show("not a directory", () -> Files.list(file));
        show("access", () -> Files.isReadable(file) + " " + Files.isExecutable(file) + " " + Files.notExists(dir.resolve("x")));

        Path link = Files.createSymbolicLink(dir.resolve("link"), Path.of("a/b c"));
        Path loop = Files.createSymbolicLink(dir.resolve("loop"), Path.of("loop"));
        show("link", () -> Files.readSymbolicLink(link) + " " + link.resolve("..").toRealPath() + " " + Files.isSymbolicLink(link));
        show("loop", loop::toRealPath);
        show("hard link", () -> Files.isSameFile(Files.createLink(dir.resolve("hard"), file), file) + " " + Files.getAttribute(file, "unix:nlink"));

        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-----"));
        Files.setLastModifiedTime(file, FileTime.from(1_500_000_000_123_456L, TimeUnit.MICROSECONDS));
        Path copy = Files.copy(file, dir.resolve("copy"), StandardCopyOption.COPY_ATTRIBUTES);
        Path moved = Files.move(copy, dir.resolve("moved"), StandardCopyOption.ATOMIC_MOVE);
        var attributes = Files.readAttributes(moved, PosixFileAttributes.class);
        show("copy", () -> attributes.lastModifiedTime() + " " + PosixFilePermissions.toString(attributes.permissions()) + " " + Files.mismatch(file, moved));
        var users = FileSystems.getDefault().getUserPrincipalLookupService();
        show("owner", () -> users.lookupPrincipalByName("root") + " " + users.lookupPrincipalByGroupName("root"));
        show("same owner", () -> Files.getOwner(Files.setOwner(file, attributes.owner())).equals(Files.getOwner(dir)));
        show("nobody's", () -> users.lookupPrincipalByName("no such user"));
        show("store", () -> Files.getFileStore(Path.of("/proc")).type() + " " + (Files.getFileStore(dir).getTotalSpace() > 0));
        try (var stream = (SecureDirectoryStream<Path>) Files.newDirectoryStream(dir)) {
            stream.move(Path.of("moved"), stream, Path.of("renamed"));
            stream.deleteFile(Path.of("hard"));
        }
        watch(deep);
        try (var tree = Files.walk(dir)) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                System.out.println(dir.relativize(path));
                Files.delete(path);
            }
        }
    }

    static void watch(Path watched) throws IOException, InterruptedException {
        try (WatchService service = watched.getFileSystem().newWatchService()) {
            watched.register(service, StandardWatchEventKinds.ENTRY_CREATE);
            Files.createFile(watched.resolve("new"));
            WatchKey key = service.take();
            key.pollEvents().forEach(event -> System.out.println(event.kind() + " " + event.context()));
            key.cancel();
        }
    }
}
