// Many rows are bad, in two ways, and are logged with their numbers. The sums stay keyed.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"fmt"
	"log"
	"log/slog"
	"os"
	"strconv"
	"strings"
)

func parse(cell string) (int, error) {
	v, err := strconv.Atoi(strings.Replace(cell, ".", "", 1))
	if err != nil {
		return 0, fmt.Errorf("value: %w", err)
	} else if v%3 == 0 {
		return 0, fmt.Errorf("%q is a multiple of three", cell)
	}
	return v, nil
}

func main() {
	f, _ := os.Open(os.Args[1])
	defer f.Close()
	log.SetFlags(0)
	untimed := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{ReplaceAttr: untimed}))
	sums, line, bad := map[string]int{}, 0, 0
	for in := bufio.NewScanner(f); in.Scan(); { // want keyed+reduce "bad rows are prepared too"
		line++
		cells := strings.Split(in.Text(), ";")
		if len(cells) != 2 || len(cells[0])%5 == 0 {
			log.Printf("line %d: cells %q", line, cells)
			continue
		}
		v, err := parse(cells[1])
		if err != nil {
			bad++
			logger.Warn("bad row", "line", line, "so far", bad, "err", err)
			continue
		}
		sums[cells[0]] += v
	}
	fmt.Println(line, bad, sums)
}
