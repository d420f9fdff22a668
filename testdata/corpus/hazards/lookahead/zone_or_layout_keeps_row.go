// A time zone's name, and an error that quotes a layout, keep the row's string.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

// The defer keeps this from being inlined.
func zoned(name string) time.Time {
	defer func() {}()
	return time.Unix(0, 0).In(time.FixedZone(name, 0))
}

func zonesAndLayouts(in *bufio.Scanner) {
	var times []time.Time
	var errs []error
	for in.Scan() { // want reduce
		_, err := time.Parse(in.Text(), "x")
		times = append(times, zoned(in.Text()))
		errs = append(errs, err)
	}
	fmt.Println(times, errs)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	zonesAndLayouts(bufio.NewScanner(strings.NewReader(text)))
}
