import com.sun.net.httpserver.*;
import java.io.*;
import java.net.*;
import java.util.concurrent.Executor;

// An HTTP server on loopback, for the programs that need one beside them.
class Server {
    final HttpServer http;

    Server(Executor executor, Cases.Body handler) throws IOException {
        http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        http.setExecutor(executor);
        http.createContext("/", exchange -> {
            Cases.unchecked(handler).run();
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        http.start();
    }

    static Server idle() throws IOException {
        return new Server(null, () -> {});
    }

    URI uri() {
        return URI.create("http://127.0.0.1:" + http.getAddress().getPort() + "/");
    }

    int get() throws IOException {
        return ((HttpURLConnection) uri().toURL().openConnection()).getResponseCode();
    }
}
