// The reader never comes back from C, and holds the monitor that main needs.
public class Device {
    private volatile boolean reading;

    private native void read();

    synchronized void poll() {
        reading = true;
        read();
    }

    synchronized void close() {}

    public static void main(String[] args) {
        System.load(args[0]);
        Device device = new Device();
        new Thread(device::poll, "reader").start();
        while (!device.reading) {
            Thread.yield();
        }
        device.close();
    }
}
