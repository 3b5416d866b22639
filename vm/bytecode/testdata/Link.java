import java.io.*;

/** Links each length-prefixed class in a file, and prints "ok" or the kind of error for each. */
public class Link extends ClassLoader {
    public static void main(String[] args) throws IOException {
        try (var in = new DataInputStream(new BufferedInputStream(new FileInputStream(args[0])))) {
            while (in.available() > 0) {
                byte[] file = in.readNBytes(in.readInt());
                try {
                    new Link().defineClass(null, file, 0, file.length).getDeclaredConstructors();
                    System.out.println("ok");
                } catch (LinkageError e) {
                    System.out.println(e.getClass().getSimpleName());
                }
            }
        }
    }
}
