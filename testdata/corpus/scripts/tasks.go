// Tasks runs three computations that are each sequential but independent of one another.
package main

import (
	"crypto/sha256"
	"fmt"
	"log"
	"os"
)

func logistic(x float64, steps int) float64 {
	for range steps {
		x = 3.9 * x * (1 - x)
	}
	return x
}

func rehash(data []byte, rounds int) [32]byte {
	sum := sha256.Sum256(data)
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
	return sum
}

func main() {
	data, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	n := len(data)
	a := logistic(0.2, 100*n)
	b := logistic(0.7, 100*n) // want "logistic is a task"
	c := rehash(data, 6*n)    // want "rehash is a task"
	fmt.Printf("%v %v %x\n", a, b, c)
}

//oracle:input weather arg
