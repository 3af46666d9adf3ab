<project xmlns="http://maven.apache.org/POM/4.0.0">
  <!-- The libraries of the Java recipes. -->
  <modelVersion>4.0.0</modelVersion>
  <groupId>muid</groupId>
  <artifactId>recipes</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
      <version>7.4.17.Final</version>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-embedded</artifactId>
      <version>3.7.1.Final</version>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-postgres</artifactId>
      <version>3.7.1.Final</version>
    </dependency>
  </dependencies>
</project>
