// Bandwidth reports the median and the 99th percentile of response sizes.
package main

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"net/url"
	"os"
	"path"
	"sort"
	"strconv"
	"strings"
	"time"
)

type hit struct {
	when    time.Time
	section string
	status  int
	size    int
}

type parser struct {
	*bufio.Scanner
	bad int
}

func newParser(r io.Reader) *parser { return &parser{Scanner: bufio.NewScanner(r)} }

func parse(line string) (h *hit, ok bool) {
	f := strings.Fields(line)
	if len(f) < 10 {
		return nil, false
	}
	h = new(hit)
	var err error
	if h.when, err = time.Parse("[02/Jan/2006:15:04:05 -0700]", f[3]+" "+f[4]); err != nil {
		return nil, false
	}
	u, err := url.Parse(f[6])
	if err != nil {
		return nil, false
	}
	h.section = path.Dir(u.Path)
	h.status, _ = strconv.Atoi(f[8])
	h.size, _ = strconv.Atoi(f[9])
	return h, true
}

func (p *parser) hits() iter.Seq[*hit] {
	return func(yield func(*hit) bool) {
		for p.Scan() { // want keyed+reduce "keyed: sizes"
			h, ok := parse(p.Text())
			if !ok {
				p.bad++
				continue
			}
			if !yield(h) {
				return
			}
		}
	}
}

func main() {
	p := newParser(os.Stdin)
	sizes := map[string][]int{} // want "sizes is split by"
	errorsByHour := map[time.Time]int{}
	for h := range p.hits() {
		switch {
		case h.status >= 500:
			errorsByHour[h.when.UTC().Truncate(time.Hour)]++
		case h.status == 200:
			sizes[h.section] = append(sizes[h.section], h.size)
		}
	}
	var report []string
	for section, s := range sizes { // want reduce
		sort.Ints(s)
		report = append(report, fmt.Sprintf("%s p50=%d p99=%d", section, s[len(s)/2], s[len(s)*99/100]))
	}
	sort.Strings(report)
	fmt.Println(strings.Join(report, "\n"))
	fmt.Println(len(errorsByHour), "hours with errors;", p.bad, "bad lines")
}

//oracle:input log stdin
