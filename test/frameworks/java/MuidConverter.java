import io.debezium.spi.converter.CustomConverter;
import io.debezium.spi.converter.RelationalColumn;
import java.util.Properties;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/** Gives Debezium muid columns as strings, and arrays as lists. */
public class MuidConverter implements CustomConverter<SchemaBuilder, RelationalColumn> {
  private static final Pattern ELEMENT = Pattern.compile("\\w{16}|NULL");

  @Override
  public void configure(Properties properties) {}

  @Override
  public void converterFor(RelationalColumn column, ConverterRegistration<SchemaBuilder> types) {
    if (column.typeName().equals("muid")) {
      types.register(SchemaBuilder.string().optional(), id -> id == null ? null : id.toString());
    } else if (column.typeName().equals("_muid")) {
      types.register(SchemaBuilder.array(Schema.OPTIONAL_STRING_SCHEMA).optional(),
          ids -> ids == null ? null : ELEMENT.matcher(ids.toString()).results()
              .map(MatchResult::group).map(id -> id.equals("NULL") ? null : id).toList());
    }
  }
}
