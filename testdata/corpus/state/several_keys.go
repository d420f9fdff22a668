// A row uses a map under one of several keys, or under one after another.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

type team struct {
	played int
	form   float64
}

func (t *team) add(v float64) { t.played++; t.form = float64(t.form/2) + v }

func teamOf(teams map[string]*team, name string) *team {
	t := teams[name]
	if t == nil {
		t = new(team)
		teams[name] = t
	}
	return t
}

func main() {
	size, games := map[string]int{}, map[string]*team{}
	met, nodes := map[string]bool{}, []string(nil)
	signs := map[int]float64{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		switch {
		case len(name) > 8:
			size[strings.ToUpper(name)] += len(cell)
		case v > 0:
			size[name]++
		default:
			size["(other)"]--
		}
		if v < 0 {
			signs[-1] += v
		} else {
			signs[len(name)] += v
		}
		if !met[name] {
			met[name], nodes = true, append(nodes, name)
		}
		if other := strconv.Itoa(int(v)); !met[other] {
			met[other], nodes = true, append(nodes, other)
		}
		teamOf(games, name[:min(1, len(name))]).add(v)
		teamOf(games, name[max(len(name)-1, 0):]).add(-v / 3)
	}
	fmt.Println(size, signs, nodes)
	for _, letter := range strings.Split("A B a e n", " ") { // want reduce
		fmt.Println(games[letter])
	}
}
