// Visits splits each user's JSON events into visits and keeps a moving average
// of their values. Both depend on the order of the user's events.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
)

func main() {
	type event struct {
		TS     int64   `json:"ts"`
		User   string  `json:"user"`
		Action string  `json:"action"`
		Value  float64 `json:"value"`
	}
	type user struct {
		Last    int64
		Visits  int
		Average float64
	}
	f, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	users := map[string]user{}
	lines := bufio.NewScanner(f)
	lines.Buffer(nil, 1<<20)
	n := 0
	for lines.Scan() { // want ordered+keyed+reduce
		n++
		if n%100000 == 0 {
			fmt.Fprintln(os.Stderr, n, "events")
		}
		var e event
		if err := json.Unmarshal(lines.Bytes(), &e); err != nil {
			log.Printf("line %d: %v", n, err)
			continue
		}
		u := users[e.User]
		if e.TS-u.Last > 1800 {
			u.Visits++
		}
		u.Last = e.TS
		if e.Action == "buy" {
			u.Average = 0.9*u.Average + 0.1*e.Value
		}
		users[e.User] = u
	}
	json.NewEncoder(os.Stdout).Encode(users)
}

//oracle:input events arg
