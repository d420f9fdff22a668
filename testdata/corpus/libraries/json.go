// JSON is decoded and encoded in prepare, in commits and in serial loops, into targets of many kinds.
//
//oracle:input events arg
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

type stamp struct {
	TS int64 `json:"ts"`
}

type event struct {
	stamp
	User   string   `json:"user"`
	Action string   `json:"action"`
	Value  *float64 `json:"value"`
	Tags   []string `json:"tags"`
}

type summary struct {
	Who  string         `json:"who"`
	When time.Time      `json:"when"`
	Tags map[string]int `json:"tags,omitempty"`
}

func spent(data io.Reader) {
	sums := map[string]float64{}
	for in := bufio.NewScanner(data); in.Scan(); { // want keyed
		e := event{Action: "none"}
		if json.Unmarshal([]byte(in.Text()), &e) != nil || e.Value == nil { // want `unused Tags\n`
			continue
		}
		sums[e.Action+e.User[:min(2, len(e.User))]] += *e.Value
	}
	fmt.Println(sums)
}

func untyped(data io.Reader) {
	counts := map[string]int{}
	dec := json.NewDecoder(data)
	dec.UseNumber()
	for dec.More() { // want keyed
		var row map[string]any
		if err := dec.Decode(&row); err != nil { // want `Decode is specialised`
			fmt.Println(err)
			break
		}
		n, _ := row["value"].(json.Number)
		action, _ := row["action"].(string)
		counts[action] += len(n)
	}
	fmt.Println(counts)
}

func converted(data io.Reader) {
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	enc := json.NewEncoder(out)
	enc.SetIndent("", " ")
	for in := bufio.NewScanner(data); in.Scan(); { // want ordered
		e := new(event)
		if err := json.Unmarshal(in.Bytes(), e); err != nil {
			fmt.Fprintln(out, err)
			continue
		}
		enc.Encode(summary{"<" + e.User, time.Unix(e.TS, 0).UTC(), map[string]int{e.Action: 1, "all": 2}}) // want `Encode is specialised`
	}
}

// A kind is decoded and encoded by methods of its own.
type kind int

func (k kind) MarshalText() ([]byte, error) { return []byte(strings.Repeat("k", int(k))), nil }

func (k *kind) UnmarshalText(text []byte) error {
	if *k += kind(len(text)); *k > 4 {
		return fmt.Errorf("%q is too long", text)
	}
	return nil
}

func withMethods(data io.Reader) {
	enc, bad := json.NewEncoder(os.Stdout), 0
	for in := bufio.NewScanner(data); in.Scan(); { // want ordered+reduce
		var e struct {
			Action kind
			Value  json.Number
		}
		if json.Unmarshal(in.Bytes(), &e) != nil {
			bad++
		}
		enc.Encode(e)
	}
	fmt.Println(bad)
}

func decode(text string, into any) error {
	return json.NewDecoder(strings.NewReader(text)).Decode(into) // want `each type`
}

// chained cannot be prepared: each text depends on the last result.
func chained(lines []string) {
	var last struct {
		User string
		Tags []string
	}
	for _, line := range lines { // want serial
		err := json.Unmarshal([]byte(strings.Replace(line, last.User+`"`, `same"`, 1)), &last) // want `Unmarshal is specialised`
		text, _ := json.Marshal(&last)                                                         // want `Marshal is specialised`
		fmt.Println(string(text), cap(last.Tags), err)
	}
	var all []map[string]json.RawMessage
	err := decode("["+strings.Join(lines, ",")+"]", &all)
	fmt.Printf("%s %d %v\n", all, cap(all), err)
}

func open() *os.File {
	f, _ := os.Open(os.Args[1])
	return f
}

func main() {
	spent(open())
	untyped(open())
	converted(open())
	withMethods(open())
	data, _ := io.ReadAll(open())
	lines := strings.Split(string(data), "\n")
	chained(lines[:min(40, len(lines))])
}
