import java.io.*;
import java.util.*;

/** java.io: streams, random access and File, with the messages of their failures. */
public class FileStreams {
    interface Action { Object run() throws Exception; }

    static File dir;

    static void show(String label, Action action) {
        String result;
        try { result = String.valueOf(action.run()); } catch (Exception e) { result = e.toString(); }
        System.out.println(label + ": " + result.replace(dir.getPath(), "DIR"));
    }

    public static void main(String[] args) throws Exception {
        dir = File.createTempFile("file streams", "").getCanonicalFile();
        System.out.println(dir.delete() + " " + dir.mkdir() + " " + dir.mkdir());
        File file = new File(dir, "d\u00e9j\u00e0 vu.txt");
        streams(file);
        randomAccess(file);
        attributes(file);
        System.out.println(dir.delete() + " " + dir.exists());
    }

    static void streams(File file) throws Exception {
        try (var out = new FileOutputStream(file)) {
            out.write('>');
            out.write("..hello..".getBytes(), 2, 5);
            out.getFD().sync();
            show("write out of range", () -> { out.write(new byte[2], 1, 2); return "written"; });
        }
        try (var out = new FileOutputStream(file, true)) { out.write(" world".getBytes()); }
        var in = new FileInputStream(file);
        show("read", () -> in.available() + " " + in.read() + " " + in.skip(6) + " " + in.read(new byte[0]));
        show("rest", () -> new String(in.readAllBytes()) + " " + in.read() + " " + in.read(new byte[3]));
        show("past the end", () -> in.skip(10) + " " + in.available());
        show("before the start", () -> in.skip(-100));
        show("read out of range", () -> in.read(new byte[2], -1, 1));
        in.close();
        show("closed", in::read);
        show("missing", () -> new FileInputStream(new File(dir, "missing")));
        show("directory", () -> new FileInputStream(dir));
        show("below a file", () -> new FileOutputStream(new File(file, "x")));
        show("full", () -> { try (var out = new FileOutputStream("/dev/full")) { out.write(1); return "written"; } });
    }

    static void randomAccess(File file) throws Exception {
        try (var f = new RandomAccessFile(file, "rwd")) {
            f.seek(100);
            f.writeLong(0x0102030405060708L);
            f.write(9);
            f.seek(104);
            show("random access", () -> f.length() + " " + f.readInt() + " " + f.getFilePointer());
            f.setLength(5);
            show("cut", () -> f.length() + " " + f.getFilePointer() + " " + f.read());
        }
        try (var f = new RandomAccessFile(file, "r")) {
            show("read only", () -> { f.write(1); return "written"; });
        }
    }

    static void attributes(File file) throws Exception {
        File other = new File(dir, ".other");
        show("create", () -> other.createNewFile() + " " + other.createNewFile() + " " + other.isHidden());
        show("create in nowhere", () -> new File(dir, "no/file").createNewFile());
        show("kinds", () -> file.isFile() + " " + file.isDirectory() + " " + dir.isDirectory() + " " + file.length());
        show("time", () -> file.setLastModified(1234567890123L) + " " + file.lastModified());
        show("execute", () -> file.canExecute() + " " + file.setExecutable(true) + " " + file.canExecute());
        show("read only", () -> file.setReadOnly() + " " + file.canRead());
        show("list", () -> new TreeSet<>(List.of(dir.list())).equals(Set.of(file.getName(), ".other")) + " " + file.list());
        show("canonical", () -> new File(dir, "a/./b/../c").getCanonicalPath());
        show("space", () -> dir.getTotalSpace() >= dir.getUsableSpace() && dir.getUsableSpace() > 0);
        show("rename", () -> file.renameTo(other) + " " + file.exists() + " " + other.length());
        show("delete", () -> dir.delete() + " " + other.delete() + " " + other.delete());
    }
}
