import com.zaxxer.hikari.*;
import java.sql.*;
import java.util.concurrent.*;

// A pool of two connections to a database in memory.
public class OnHikari extends Cases {
    static final HikariDataSource source = new HikariDataSource();

    public static void main(String[] args) throws Throwable {
        source.setJdbcUrl("jdbc:h2:mem:shop");
        source.setMaximumPoolSize(2);
        source.setConnectionTimeout(600_000);
        source.getConnection().close();
        dispatch(OnHikari.class, args[0]);
    }

    static void inTransaction(Body body) throws Exception {
        try (Connection connection = source.getConnection()) {
            body.run();
        }
    }

    static void saturated() throws Exception {
        for (int i = 0; i < 5; i++) {
            start("clerk-" + i, () -> inTransaction(() -> Thread.sleep(600_000)));
        }
        System.out.println("ready");
    }

    static void nested() {
        Phaser both = new Phaser(2);
        for (int i = 0; i < 2; i++) {
            start("clerk-" + i, () -> inTransaction(() -> {
                both.arriveAndAwaitAdvance();
                inTransaction(() -> {});
            }));
        }
    }

    static boolean exists(int id) throws SQLException {
        Connection connection = source.getConnection();
        if (id % 2 == 0) {
            return false;
        }
        connection.close();
        return true;
    }

    static void leaks() throws Exception {
        for (int id = 0; id < 9; id++) {
            exists(id);
        }
    }
}
