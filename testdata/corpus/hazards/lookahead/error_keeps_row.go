// An error that is kept quotes the row's string.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

func errorsKept(in *bufio.Scanner) {
	var errs []error
	for in.Scan() { // want reduce
		_, err := time.ParseDuration(in.Text())
		errs = append(errs, err)
	}
	fmt.Println(errs)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	errorsKept(bufio.NewScanner(strings.NewReader(text)))
}
