// The loop sets time.Local or os.Stdout, which library calls read without being given them.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

var zones = []*time.Location{time.UTC, time.FixedZone("A", 3600), time.FixedZone("B", -7200)}

func zoned(in *bufio.Scanner) {
	for in.Scan() { // want serial "library.*variable|time.Local"
		n := len(in.Text())
		time.Local = zones[n%len(zones)]
		fmt.Println(time.Unix(int64(n)*1000, 0).Format(time.RFC3339))
	}
}

func routed(in *bufio.Scanner, files []*os.File) {
	for in.Scan() { // want serial "library.*variable|os.Stdout"
		line := strings.ToUpper(in.Text())
		os.Stdout = files[len(line)%2]
		fmt.Println(line)
	}
}

func set[T any](variable *T, value T) { *variable = value }

func indirect(n int) {
	for i := range n { // want serial "library.*variable|time.Local"
		set(&time.Local, zones[i%len(zones)])
		fmt.Println(time.Unix(int64(i), 0).Format(time.RFC3339))
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	indirect(len(text) / 50)
	zoned(bufio.NewScanner(strings.NewReader(text)))
	routed(bufio.NewScanner(strings.NewReader(text)), []*os.File{os.Stdout, os.Stderr})
}
