// Only the methods of a generic type read the decoded fields, and only an interface calls those.
//
//oracle:input events stdin
//oracle:nothresholds
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
)

type Event struct {
	Ts           int64
	User, Action string
	Value        float64
}

type adder interface {
	add(e *Event)
	show()
}

type sum[T int | float64] struct{ counts map[string]T }

func (s *sum[T]) add(e *Event) { s.counts[e.User] += T(e.Value) }
func (s *sum[T]) show()        { fmt.Println(s.counts) }
func main() {
	in := bufio.NewScanner(os.Stdin)
	all := []adder{&sum[int]{map[string]int{}}, &sum[float64]{map[string]float64{}}}
	for in.Scan() { // want ordered
		var e Event
		if json.Unmarshal(in.Bytes(), &e) != nil {
			continue
		}
		for _, a := range all {
			a.add(&e)
		}
	}
	for _, a := range all { // want ordered
		a.show()
	}
}
