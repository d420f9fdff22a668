// A well-known function is not blamed for what another library gives it, and a reason names no place twice.
package main

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"strings"
)

func main() {
	var failures []error
	var count struct{ rows int }
	in, n := bufio.NewScanner(os.Stdin), &count
	for in.Scan() { // want ordered `what http.Head does` `what is given to fmt.Errorf has methods` `changes it \(main.go:17:3\)`
		n.rows++
		if _, err := http.Head(strings.ToLower(in.Text())); err != nil {
			failures = append(failures, fmt.Errorf("row %d: %w", n.rows, err))
		}
	}
	fmt.Println(failures)
}
