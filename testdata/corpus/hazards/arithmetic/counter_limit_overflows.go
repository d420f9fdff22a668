// The counter runs up to and including the largest int.
package main

import (
	"fmt"
	"math"
)

func endless() {
	for i := 0; i <= math.MaxInt; i++ { // want serial "limit"
		if fmt.Sprint(i) == "5000" {
			break
		}
	}
}

func main() {
	endless()
}

//oracle:input none
