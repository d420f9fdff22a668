// Funnel feeds JSON events to several reports.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"sort"
)

type Event map[string]interface{}

type Report interface {
	Add(e Event)
	Print()
}

type actionCounts struct{ n map[string]int }

func (a *actionCounts) Add(e Event) {
	if s, ok := e["action"].(string); ok {
		a.n[s]++
	}
}

func (a *actionCounts) Print() {
	var keys []string
	for k := range a.n {
		keys = append(keys, k)
	}
	sort.Strings(keys)
	for _, k := range keys { // want reduce
		fmt.Println(k, a.n[k])
	}
}

type spend struct {
	total float64
	users map[string]bool
}

func (s *spend) Add(e Event) {
	switch v := e["value"].(type) {
	case float64:
		s.total += v
		s.users[fmt.Sprint(e["user"])] = true
	}
}

func (s *spend) Print() { fmt.Printf("%.3f from %d users\n", s.total, len(s.users)) }

func main() {
	reports := []Report{&actionCounts{n: map[string]int{}}, &spend{users: map[string]bool{}}}
	file, err := os.Open(os.Args[1])
	if err != nil {
		panic(err)
	}
	defer file.Close()
	scanner := bufio.NewScanner(file)
	for i := 0; i < 1000 && scanner.Scan(); i++ { // want ordered
		var e Event
		if err := json.Unmarshal(scanner.Bytes(), &e); err != nil {
			continue
		}
		for _, r := range reports {
			r.Add(e)
		}
	}
	for _, r := range reports {
		r.Print()
	}
}

//oracle:input events arg
