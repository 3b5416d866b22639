import java.io.IOException;
import java.net.*;
import java.util.concurrent.*;
import javax.servlet.http.*;
import org.eclipse.jetty.server.*;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

// Services on Jetty, on loopback.
public class OnJetty extends Cases {
    static int port;

    public static void main(String[] args) throws Throwable {
        dispatch(OnJetty.class, args[0]);
    }

    static org.eclipse.jetty.server.Server serve(Body handler) throws Exception {
        QueuedThreadPool threads = new QueuedThreadPool(4, 4);
        threads.setReservedThreads(0);
        var server = new org.eclipse.jetty.server.Server(threads);
        ServerConnector connector = new ServerConnector(server, 1, 1);
        connector.setHost("127.0.0.1");
        server.addConnector(connector);
        server.setHandler(new AbstractHandler() {
            @Override
            public void handle(String target, Request base, HttpServletRequest request, HttpServletResponse response) {
                unchecked(handler).run();
                base.setHandled(true);
            }
        });
        server.start();
        port = connector.getLocalPort();
        return server;
    }

    static int get() throws IOException {
        return ((HttpURLConnection) URI.create("http://127.0.0.1:" + port + "/").toURL().openConnection()).getResponseCode();
    }

    static void idle() throws Exception {
        var server = serve(() -> {});
        get();
        System.out.println("ready");
        server.join();
        System.out.println("stopped after " + server.getState());
    }

    static void slow() throws Exception {
        serve(() -> Thread.sleep(600_000));
        System.out.println("ready");
        get();
    }

    static void saturated() throws Exception {
        serve(() -> Thread.sleep(30));
        for (int i = 0; i < 4; i++) {
            start("client-" + i, () -> {
                while (true) {
                    get();
                }
            });
        }
        System.out.println("ready");
    }

    // Each request makes another, until no thread is left for it.
    static void callsItself() throws Exception {
        serve(OnJetty::get);
        get();
    }

    static void leaksPermits() throws Exception {
        Semaphore slots = new Semaphore(2);
        serve(() -> slots.acquire());
        while (true) {
            get();
        }
    }
}
