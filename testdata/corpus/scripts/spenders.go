// Spenders ranks the users in a JSON Lines file by what they bought.
//
//oracle:input events arg
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"sort"
)

type Event struct {
	TS     int64    `json:"ts"`
	User   string   `json:"user"`
	Action string   `json:"action"`
	Value  float64  `json:"value"`
	Tags   []string `json:"tags"`
}

type spender struct {
	user  string
	total float64
}

func main() {
	f, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	spent := map[string]float64{}
	lines := bufio.NewScanner(f)
	for lines.Scan() { // want keyed
		var e Event
		if err := json.Unmarshal(lines.Bytes(), &e); err != nil {
			log.Println("skipped:", err)
			continue
		}
		if e.Action == "buy" {
			spent[e.User] += e.Value
		}
	}
	var ranking []spender
	for user, total := range spent {
		ranking = append(ranking, spender{user, total})
	}
	sort.Slice(ranking, func(i, j int) bool {
		a, b := ranking[i], ranking[j]
		return a.total > b.total || a.total == b.total && a.user < b.user
	})
	for _, s := range ranking[:min(100, len(ranking))] { // want reduce
		fmt.Printf("%s,%.3f\n", s.user, s.total)
	}
}
