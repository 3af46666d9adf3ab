package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// Only arrays need this. A pool takes it as its AfterConnect.
func registerMuid(ctx context.Context, conn *pgx.Conn) error {
	// As text: in binary, the extension would send an id's 12 bytes.
	muid := &pgtype.Type{Name: "muid", Codec: &pgtype.TextFormatOnlyCodec{Codec: pgtype.TextCodec{}}}
	array := &pgtype.Type{Name: "_muid", Codec: &pgtype.ArrayCodec{ElementType: muid}}
	err := conn.QueryRow(ctx, "SELECT 'muid'::regtype::oid, 'muid[]'::regtype::oid").Scan(&muid.OID, &array.OID)
	if err == nil {
		conn.TypeMap().RegisterTypes([]*pgtype.Type{muid, array})
	}
	return err
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, os.Getenv("DATABASE_URL"))
	check(err)
	defer conn.Close(ctx)
	check(registerMuid(ctx, conn))

	var id, parent string
	var refs []string
	check(conn.QueryRow(ctx, "INSERT INTO items DEFAULT VALUES RETURNING id").Scan(&parent))
	_, err = conn.CopyFrom(ctx, pgx.Identifier{"items"}, []string{"parent_id", "refs"},
		pgx.CopyFromRows([][]any{{parent, []string{parent}}}))
	check(err)
	check(conn.QueryRow(ctx, "SELECT id, parent_id, refs FROM items WHERE id > $1", parent).Scan(&id, &parent, &refs))
	fmt.Println(id, parent, refs[0])
}
