import java.io.IOException;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.StringJoiner;
import org.postgresql.PGConnection;

/** The steps that drivers.pl expects, with JDBC. */
public final class Jdbc {
  private static void show(PreparedStatement statement) throws SQLException {
    StringJoiner ids = new StringJoiner(" ");
    ResultSet rows = statement.executeQuery();
    while (rows.next()) {
      ids.add(rows.getString("id"));
    }
    System.out.println(ids);
  }

  /** Takes four ids and a mistyped one. */
  public static void main(String[] ids) throws IOException, SQLException {
    String url = "jdbc:postgresql://127.0.0.1:" + System.getenv("PGPORT")
            + "/" + System.getenv("PGDATABASE");
    try (Connection conn = DriverManager.getConnection(url, "app", System.getenv("PGPASSWORD"))) {
      PreparedStatement insert = conn.prepareStatement("INSERT INTO items VALUES (?, ?)");
      insert.setString(1, ids[0]);
      insert.setArray(2, conn.createArrayOf("varchar", new String[] {ids[3], ids[0]}));
      insert.executeUpdate();

      insert = conn.prepareStatement("INSERT INTO items VALUES (?) RETURNING id");
      insert.setString(1, ids[1]);
      show(insert);
      conn.unwrap(PGConnection.class).getCopyAPI()
          .copyIn("COPY items (id) FROM STDIN", new StringReader(ids[2] + "\n" + ids[3]));

      // From the fifth execution on, the statement is prepared on the server.
      PreparedStatement one = conn.prepareStatement("SELECT * FROM items WHERE id = ?");
      one.setString(1, ids[0]);
      for (int i = 0; i < 12; i++) {
        one.execute();
      }
      show(one);

      PreparedStatement many =
          conn.prepareStatement("SELECT id FROM items WHERE id = ANY (?) ORDER BY id");
      many.setArray(1, conn.createArrayOf("varchar", new String[] {ids[0], ids[2]}));
      show(many);

      PreparedStatement page =
          conn.prepareStatement("SELECT id FROM items WHERE id > ? ORDER BY id LIMIT 2");
      page.setString(1, ids[0]);
      show(page);

      ResultSet row = one.executeQuery();
      row.next();
      Object[] refs = (Object[]) row.getArray("refs").getArray();
      System.out.println(refs[0] + " " + refs[1]);

      try {
        insert.setString(1, ids[4]);
        insert.execute();
      } catch (SQLException error) {
        System.out.println(error.getSQLState());
      }
    }
  }
}
