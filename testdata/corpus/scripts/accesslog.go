// Accesslog summarises a web server's log by hour, in order of first appearance.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"
)

var entry = regexp.MustCompile(`^(\S+) \S+ \S+ \[([^\]]+)\] "(\w+) (\S+)[^"]*" (\d{3}) (\d+)`)

type hour struct {
	clients  map[string]bool
	statuses map[string]int
	largest  int
	path     string
}

type report struct {
	hours   map[time.Time]*hour
	order   []time.Time
	skipped int
}

func (r *report) add(line string) {
	m := entry.FindStringSubmatch(line)
	if m == nil {
		r.skipped++
		return
	}
	at, err := time.Parse("02/Jan/2006:15:04:05 -0700", m[2])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return
	}
	at = at.UTC().Truncate(time.Hour)
	h, ok := r.hours[at]
	if !ok {
		h = &hour{clients: map[string]bool{}, statuses: map[string]int{}}
		r.hours[at] = h
		r.order = append(r.order, at)
	}
	h.clients[m[1]] = true
	h.statuses[m[5]]++
	if size, _ := strconv.Atoi(m[6]); size > h.largest {
		h.largest, h.path = size, m[4]
	}
}

func main() {
	flag.Parse()
	in := os.Stdin
	if flag.NArg() > 0 {
		var err error
		if in, err = os.Open(flag.Arg(0)); err != nil {
			panic(err)
		}
	}
	r := &report{hours: map[time.Time]*hour{}}
	lines := bufio.NewReader(in)
	for { // want keyed+reduce
		line, err := lines.ReadString('\n')
		if line != "" {
			r.add(line)
		}
		if err != nil {
			break
		}
	}
	for _, at := range r.order { // want reduce
		h := r.hours[at]
		fmt.Println(at.Format(time.DateTime), len(h.clients), h.statuses, h.largest, h.path)
	}
	fmt.Println("skipped", r.skipped)
}

//oracle:input log arg
