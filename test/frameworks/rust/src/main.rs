use sqlx::{Connection, PgConnection, query, query_as, query_scalar};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut db = PgConnection::connect(&std::env::var("DATABASE_URL")?).await?;

    let parent: String = query_scalar("INSERT INTO items DEFAULT VALUES RETURNING id::text")
        .fetch_one(&mut db)
        .await?;
    query("INSERT INTO items (parent_id, refs) VALUES ($1, $2)")
        .bind(&parent)
        .bind([parent.as_str()])
        .execute(&mut db)
        .await?;

    // ORDER BY id would mean the text column, which has no index.
    let (id, parent, refs): (String, String, Vec<String>) = query_as(
        "SELECT id::text, parent_id::text, refs::text[] FROM items WHERE id > $1 ORDER BY items.id",
    )
    .bind(&parent)
    .fetch_one(&mut db)
    .await?;
    println!("{id} {parent} {}", refs[0]);
    Ok(())
}
