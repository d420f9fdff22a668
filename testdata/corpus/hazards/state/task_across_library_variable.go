// A costly call reads time.Local, so it cannot start before the assignment to that.
package main

import (
	"fmt"
	"time"
)

func hours(n int) (sum int) {
	for i := range n { // want reduce
		sum += time.Unix(int64(i), 0).Hour()
	}
	return sum
}

func late() {
	fmt.Println(hours(200_000))
	time.Local = time.FixedZone("C", 5*3600)
	fmt.Println(hours(1000)) // want "^$"
}

func main() {
	late()
}

//oracle:input none
