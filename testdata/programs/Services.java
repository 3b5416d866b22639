import com.sun.security.auth.module.UnixSystem;
import java.net.*;
import java.rmi.*;
import java.rmi.server.*;
import java.util.*;

/** What frameworks ask of modules other than java.base: the user's identity, and remote calls. */
public class Services {
    public interface Doubler extends Remote { int twice(int n) throws RemoteException; }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> System.out.println(thread.getName() + " died of " + e));
        UnixSystem user = new UnixSystem();
        System.out.println(user.getUsername() + " " + user.getUid() + " " + user.getGid() + " " + Arrays.toString(user.getGroups()));

        System.setProperty("java.rmi.server.hostname", "127.0.0.1");
        Doubler server = n -> 2 * n;
        RMIServerSocketFactory loopback = port -> new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
        Doubler stub = (Doubler) UnicastRemoteObject.exportObject(server, 0, null, loopback);
        System.out.println(stub.twice(21));
        UnicastRemoteObject.unexportObject(server, true);
    }
}
