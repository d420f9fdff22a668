// One target serves every row. Some rows leave out a field, set it to null or are wrong, and the last values are read afterwards.
//
//oracle:input events arg
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

type event struct {
	User, Action string
	Value        float64
}

type reader struct {
	seen    int
	current event
}

func vary(line string) string {
	switch {
	case strings.Contains(line, `7,"user`):
		return strings.Replace(line, `"action"`, `"other"`, 1)
	case strings.Contains(line, `31,"user`):
		return strings.Replace(line, `"value"`, `"value":null,"x"`, 1)
	case strings.Contains(line, `52,"user`):
		return strings.Replace(line, `"user"`, `"user":1,"x"`, 1)
	}
	return line
}

func open() *os.File {
	f, _ := os.Open(os.Args[1])
	return f
}

func main() {
	var e event
	sums, bad := map[string]float64{}, 0
	for in := bufio.NewScanner(open()); in.Scan(); { // want keyed+reduce
		if json.Unmarshal([]byte(vary(in.Text())), &e) != nil {
			bad++
			continue
		}
		sums[e.Action] += e.Value
	}
	fmt.Println(sums, bad, e.User, e.Action, e.Value)

	r, counts := &reader{}, map[string]int{}
	for dec := json.NewDecoder(open()); dec.Decode(&r.current) == nil; r.seen++ { // want keyed+reduce
		counts[r.current.Action]++
	}
	fmt.Println(counts, r.seen, r.current.User)
}
