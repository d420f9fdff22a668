// A value empties itself as it is encoded, so its method must be called only once.
//
//oracle:input events stdin
//oracle:nothresholds
package main

import (
	"bufio"
	"encoding/json"
	"os"
)

type Event struct {
	Ts           int64
	User, Action string
	Value        float64
}
type Q struct{ items []string }

func (q *Q) MarshalJSON() ([]byte, error) {
	b, err := json.Marshal(q.items)
	q.items = nil
	return b, err
}

func main() {
	in := bufio.NewScanner(os.Stdin)
	enc := json.NewEncoder(os.Stdout)
	for in.Scan() { // want ordered
		var e Event
		if json.Unmarshal(in.Bytes(), &e) != nil {
			continue
		}
		enc.Encode(&Q{[]string{e.User}})
	}

}
