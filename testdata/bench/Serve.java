import java.io.IOException;
import java.util.zip.CRC32;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.servlet.ServletContextHandler;

/** Answers each request with its body's checksum, with Jetty, on the loopback port that it prints. */
public class Serve {
    public static class Checksum extends HttpServlet {
        @Override
        protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
            CRC32 crc = new CRC32();
            crc.update(request.getInputStream().readAllBytes());
            response.getWriter().printf("%08x", crc.getValue());
        }
    }

    public static void main(String[] args) throws Exception {
        Server server = new Server();
        ServerConnector connector = new ServerConnector(server, 1, 1);
        connector.setHost("127.0.0.1");
        server.addConnector(connector);
        ServletContextHandler context = new ServletContextHandler();
        context.addServlet(Checksum.class, "/");
        server.setHandler(context);
        server.start();
        System.out.println("port " + connector.getLocalPort());
    }
}
