// Printing a reader shows its buffer, so only the other reader's loop reads ahead.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func input() string {
	data, _ := io.ReadAll(os.Stdin)
	return string(data[:min(len(data), 50_000)])
}

func main() {
	text := input()
	shown, other := bufio.NewReader(strings.NewReader(text)), bufio.NewReader(strings.NewReader(text))
	n := 0
	for n < 9000 { // want serial "shown .* may be printed"
		line, err := shown.ReadString('\n')
		if err != nil {
			break
		}
		n += len(strings.ToUpper(line))
	}
	for { // want reduce
		line, err := other.ReadString('\n')
		if err != nil {
			break
		}
		n += len(strings.ToUpper(line))
	}
	buffer, _, _ := strings.Cut(fmt.Sprintf("%v", shown), "]")
	fmt.Println(n, buffer)
}
