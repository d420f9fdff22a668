// Only the String methods of generic types read the decoded fields, and only package fmt calls those.
//
//oracle:input events stdin
//oracle:nothresholds
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
)

type Event struct {
	Ts           int64
	User, Action string
	Value        float64
}

var last Event

type tag[T any] struct{ v T }

func (t tag[T]) String() string { return last.User }

type label[T any] struct{}

func (label[T]) String() string { return last.Action }

func main() {
	in := bufio.NewScanner(os.Stdin)

	for in.Scan() { // want reduce
		var e Event
		if json.Unmarshal(in.Bytes(), &e) != nil {
			continue
		}
		last = e
	}
	fmt.Println([]tag[int]{{1}}, reflect.New(reflect.TypeFor[label[string]]()).Interface())
}
