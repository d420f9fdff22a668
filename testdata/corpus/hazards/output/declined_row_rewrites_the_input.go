// A row that the script runs itself puts other text in the input.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

func main() {
	data, _ := io.ReadAll(os.Stdin)
	os.WriteFile("2.txt", bytes.Repeat(data, 3), 0o666)
	f, _ := os.Open("2.txt")
	in, sum := bufio.NewReader(f), 0.0
	for { // want ordered
		line, err := in.ReadString('\n')
		if err != nil {
			break
		}
		_, cell, _ := strings.Cut(strings.TrimSpace(line), ";")
		v, err := strconv.ParseFloat(strings.Replace(cell, "1.1", "?", 1), 64)
		if err != nil {
			os.WriteFile("2.txt", bytes.Repeat([]byte("x;2\n"), 5000), 0o666)
			continue
		}
		sum += v
	}
	fmt.Println(sum)
}
