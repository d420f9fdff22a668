package main

import (
	"fmt"
	"time"
)

type Reading struct {
	Timeperiod time.Time
	Station    int
	Flow       float64
}

var pems []Reading

type Trip struct {
	Year int
	Km   float64
}

var trips []Trip

type Sample struct {
	At      time.Time
	Channel uint16
	Volts   float64
}

var samples []Sample

type Part struct{ path string }
type Row struct{ N int }

var rows []Row

func listParts(paths []string) ([]Part, error) { return []Part{{paths[0]}}, nil }
func readPart(p Part) ([]Row, error)           { return []Row{{len(p.path)}}, nil }

func main() {
	fmt.Println(pems, samples, rows)
	for _, t := range trips {
		if t.Year < 2024 {
			continue
		}
		fmt.Println(t.Km)
	}
}
