// The places where a script keeps its state, and the shapes that it gives it.
//
//oracle:input events arg
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
)

type event struct {
	User   string   `json:"user"`
	Action string   `json:"action"`
	Value  float64  `json:"value"`
	Tags   []string `json:"tags"`
}

func open() *os.File {
	f, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	return f
}

type set[T comparable] map[T]struct{}

func (s set[T]) add(x T) { s[x] = struct{}{} }

func bump[K comparable](m *map[K]int, key K) { (*m)[key]++ }

var actions = map[string]int{}

func streamed() (events []event) {
	users := set[string]{}
	dec := json.NewDecoder(open())
	for dec.More() { // want keyed+reduce
		var e event
		if err := dec.Decode(&e); err != nil {
			log.Print(err)
			break
		}
		users.add(e.User)
		bump(&actions, e.Action)
		events = append(events, e)
	}
	fmt.Println(len(users), actions)
	return events
}

func untyped() {
	nested := map[string]map[string]float64{}
	for dec := json.NewDecoder(bufio.NewReader(open())); ; { // want keyed
		var e map[string]any
		if err := dec.Decode(&e); err == io.EOF {
			break
		} else if err != nil {
			log.Print(err)
			break
		}
		user, _ := e["user"].(string)
		action, _ := e["action"].(string)
		value, _ := e["value"].(float64)
		if _, ok := nested[user]; !ok {
			nested[user] = make(map[string]float64)
		}
		nested[user][action] += value
	}
	fmt.Println(nested)
}

type ledger struct {
	order []string
	total map[string]*account
	rows  int
}

type account struct {
	n   int
	sum float64
}

func (l *ledger) of(user string) *account {
	a, ok := l.total[user]
	if !ok {
		a = new(account)
		l.total[user], l.order = a, append(l.order, user)
	}
	return a
}

func (a *account) add(x float64) { a.n, a.sum = a.n+1, a.sum+x }

func (l *ledger) read(in io.Reader) {
	var line string
	var err error
	for s := bufio.NewScanner(in); s.Scan(); { // want ordered+keyed
		line = strings.TrimSpace(s.Text())
		l.rows++
		e := event{}
		if err = json.Unmarshal([]byte(line), &e); err != nil {
			log.Printf("line %d: %v", l.rows, err)
			continue
		}
		l.of(e.User).add(e.Value)
	}
}

func joined(events []event, l *ledger) {
	type pair struct{ action, tag string }
	above := map[pair]int{}
	note := func(p pair) { above[p]++ }
	var largest event
	for _, e := range events { // want keyed+reduce
		if a := l.total[e.User]; a != nil && e.Value > a.sum/float64(a.n) {
			for _, tag := range e.Tags {
				note(pair{e.Action, strings.ToUpper(tag)})
			}
		}
		if e.Value > largest.Value {
			largest = e
		}
	}
	fmt.Println(above, largest)
}

func grouped(events []event) {
	byUser := map[string][]float64{}
	for i := range events { // want keyed
		byUser[events[i].User] = append(byUser[events[i].User], events[i].Value)
	}
	medians := map[string]string{}
	for user, values := range byUser { // want keyed
		values = slices.Clone(values)
		slices.Sort(values)
		medians[user] = fmt.Sprintf("%.2f", values[len(values)/2])
	}
	for _, user := range slices.Sorted(maps.Keys(byUser)) { // want reduce
		fmt.Println(user, medians[user], slices.Max(byUser[user]))
	}
}

func main() {
	log.SetFlags(0)
	events := streamed()
	untyped()
	l := &ledger{total: map[string]*account{}}
	l.read(open())
	fmt.Println(l.order, l.rows)
	joined(events, l)
	grouped(events)
}
