// Keeps a histogram for each station, made by a constructor the first time that the station is seen.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

type hist struct{ bins []int32 }

func newHist() *hist { return &hist{bins: make([]int32, 200001)} }

func main() {
	hists := map[string]*hist{}
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want ordered
		name, field, _ := strings.Cut(sc.Text(), ";")
		v, _ := strconv.ParseFloat(field, 64)
		h, ok := hists[name]
		if !ok {
			h = newHist()
			hists[name] = h
		}
		h.bins[int(v*1000)+100000]++
	}
	fmt.Println(len(hists))
}
