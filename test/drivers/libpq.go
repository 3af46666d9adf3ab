// The steps that drivers.pl expects, with lib/pq.
package main

import (
	"database/sql"
	"fmt"
	"os"
	"strings"

	"github.com/lib/pq"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func show(rows *sql.Rows, err error) {
	check(err)
	var ids []string
	for rows.Next() {
		var id string
		check(rows.Scan(&id))
		ids = append(ids, id)
	}
	check(rows.Err())
	fmt.Println(strings.Join(ids, " "))
}

func main() {
	a, b, c, d, typo := os.Args[1], os.Args[2], os.Args[3], os.Args[4], os.Args[5]
	db := must(sql.Open("postgres", ""))

	must(db.Exec("INSERT INTO items VALUES ($1, $2)", a, pq.Array([]string{d, a})))
	show(db.Query("INSERT INTO items VALUES ($1) RETURNING id", b))

	tx := must(db.Begin())
	load := must(tx.Prepare(pq.CopyIn("items", "id")))
	must(load.Exec(c))
	must(load.Exec(d))
	must(load.Exec())
	check(tx.Commit())

	var id string
	var refs []string
	err := db.QueryRow("SELECT id, refs FROM items WHERE id = $1", a).Scan(&id, pq.Array(&refs))
	check(err)
	fmt.Println(id)
	show(db.Query("SELECT id FROM items WHERE id = ANY ($1) ORDER BY id", pq.Array([]string{a, c})))
	show(db.Query("SELECT id FROM items WHERE id > $1 ORDER BY id LIMIT 2", a))
	fmt.Println(strings.Join(refs, " "))

	_, err = db.Exec("INSERT INTO items VALUES ($1)", typo)
	fmt.Println(err.(*pq.Error).Code)
}
