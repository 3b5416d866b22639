import java.io.File;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import org.apache.zookeeper.*;
import org.apache.zookeeper.server.*;

/** Runs a ZooKeeper server on loopback, uses it, and starts it again from its log. */
public class Registry {
    interface Job { void run(ZooKeeper client) throws Exception; }

    public static void main(String[] args) throws Exception {
        withServer(client -> {
            var events = new LinkedBlockingQueue<WatchedEvent>();
            client.create("/jobs", new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
            client.getChildren("/jobs", events::add);
            for (int i = 0; i < 200; i++) {
                CreateMode mode = i % 4 == 0 ? CreateMode.EPHEMERAL_SEQUENTIAL : CreateMode.PERSISTENT_SEQUENTIAL;
                client.create("/jobs/job-", ("task " + i).getBytes(), ZooDefs.Ids.OPEN_ACL_UNSAFE, mode);
            }
            System.out.println(events.take().getType());
            try {
                client.multi(List.of(Op.setData("/jobs", new byte[1], 0), Op.delete("/jobs/job-0000000001", 7)));
            } catch (KeeperException e) {
                System.out.println(e.code() + ", version " + client.exists("/jobs", false).getVersion());
            }
        });
        withServer(client -> {
            var jobs = new TreeSet<>(client.getChildren("/jobs", false));
            System.out.println(jobs.size() + " jobs, the last is " + new String(client.getData("/jobs/" + jobs.last(), false, null)));
        });
    }

    static void withServer(Job job) throws Exception {
        final int tickMillis = 10_000;
        var server = new ZooKeeperServer(new File("data"), new File("data"), tickMillis);
        var connections = ServerCnxnFactory.createFactory(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 10);
        connections.startup(server);
        try (var client = new ZooKeeper("127.0.0.1:" + connections.getLocalPort(), 20 * tickMillis, event -> {})) {
            job.run(client);
        } finally {
            connections.shutdown();
            server.getTxnLogFactory().close();
        }
    }
}
