import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.PersistenceConfiguration;
import jakarta.persistence.Table;
import org.hibernate.annotations.ColumnDefault;
import org.hibernate.annotations.ColumnTransformer;
import org.hibernate.annotations.Generated;

/** A row with a muid key, foreign key and array. */
@Entity
@Table(name = "items")
public class Item {
  @Id
  @Generated
  @ColumnDefault("gen_muid()")
  @Column(columnDefinition = "muid")
  String id;

  @ManyToOne
  @JoinColumn(name = "parent_id", columnDefinition = "muid")
  Item parent;

  @Column(columnDefinition = "muid[]")
  @ColumnTransformer(read = "refs::text[]")
  String[] refs;

  /** Takes a JDBC URL, and "create" or "validate". */
  public static void main(String[] args) {
    var configuration = new PersistenceConfiguration("shop").managedClass(Item.class)
        .property(PersistenceConfiguration.JDBC_URL, args[0])
        .property("hibernate.hbm2ddl.auto", args[1]);
    try (var factory = configuration.createEntityManagerFactory()) {
      var child = new Item();
      factory.runInTransaction(manager -> {
        child.parent = new Item();
        manager.persist(child.parent);
        child.refs = new String[] {child.parent.id};
        manager.persist(child);
      });
      Item found = factory.callInTransaction(manager -> manager.find(Item.class, child.id));
      System.out.println(found.id + " " + found.parent.id + " " + found.refs[0]);
    }
  }
}
