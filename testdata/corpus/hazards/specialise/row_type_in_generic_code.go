// Rows are declared in generic code whose type parameters have no names. Each instance has fields of its own.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

//oracle:input events stdin

func actions[_ any](text string) {
	counts := map[string]int{}
	for dec := json.NewDecoder(strings.NewReader(text)); dec.More(); { // want keyed
		var e struct{ User, Action string }
		if dec.Decode(&e) != nil {
			break
		}
		counts[e.Action]++
	}
	fmt.Println(counts)
}

type job[T any] struct{}

func (job[_]) users(text string) {
	var kept []struct{ User string }
	for in := bufio.NewScanner(strings.NewReader(text)); in.Scan(); { // want serial
		var e struct{ User, Page string }
		json.Unmarshal(in.Bytes(), &e)
		kept = append(kept, struct{ User string }{e.User})
	}
	for _, e := range kept {
		fmt.Println(e.User)
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	actions[int](string(data))
	job[int]{}.users(string(data))
}
