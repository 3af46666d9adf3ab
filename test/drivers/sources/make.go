// Prints KSUIDs as make.js prints its ids.
package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/segmentio/ksuid"
)

func main() {
	count, err := strconv.Atoi(os.Args[1])
	if err != nil {
		panic(err)
	}
	for n := 0; n < count; n++ {
		id := ksuid.New()
		fmt.Printf("ksuid\t%d\t%s\t%d\n", n, id, id.Time().UnixMilli())
	}
}
