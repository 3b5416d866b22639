import java.sql.*;

/** Runs a query in SQLite that calls a function written in Java. It needs the JDBC driver. */
public class Query {
    public static void main(String[] args) throws Exception {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite::memory:")) {
            org.sqlite.Function.create(connection, "twice", new Twice());
            ResultSet row = connection.createStatement().executeQuery("select twice(21)");
            System.out.println(row.getInt(1));
        }
    }

    static class Twice extends org.sqlite.Function {
        @Override
        protected void xFunc() throws SQLException {
            result(2 * value_int(0));
        }
    }
}
