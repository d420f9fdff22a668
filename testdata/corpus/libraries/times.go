// Layouts that are constant, fixed and tried in turn, in a stage, a commit, a helper and a serial loop.
//
//oracle:input sales stdin
package main

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"
)

var shown = flag.String("layout", "Mon Jan _2 2006 3:04PM MST", "")

type stamped struct{ time.Time }

func guess(s string) (t time.Time, err error) {
	for _, layout := range []string{"1/2/06", time.RFC3339, time.DateOnly} {
		if t, err = time.Parse(layout, s); err == nil { // want "time.Parse is specialised for each layout"
			break
		}
	}
	return t, err
}

func main() {
	flag.Parse()
	zone := time.FixedZone("X", -5400)
	days, latest := map[time.Time]int{}, time.Time{}
	var order []time.Time
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want ordered+keyed
		cells := strings.Split(in.Text(), ",")
		if len(cells) < 2 {
			continue
		}
		day, err := time.ParseInLocation(time.DateOnly, cells[1], zone) // want "time.ParseInLocation is specialised for its layout"
		if other, otherErr := guess(cells[1]); err != nil || otherErr != nil {
			fmt.Println(err, otherErr, other.IsZero())
			continue
		}
		if days[day]++; day.After(latest) {
			fmt.Println(latest.Format(*shown), day.UTC(). // want "time.Time.Format is specialised"
									Format("2006-01-02 15h"))
			latest, order = day, append(order, day)
		}
	}
	var line []byte
	for i := 0; i < len(order); i += 1 + len(line)%3 { // want serial
		day := &order[i]
		line = order[i].AppendFormat(line[:0], "2 January 06 -07:00") // want "AppendFormat is specialised"
		fmt.Println(string(line), days[*day], day.Format(time.DateOnly), stamped{*day}.Format(time.Kitchen), time.Time.Format(*day, "06"))
	}
}
