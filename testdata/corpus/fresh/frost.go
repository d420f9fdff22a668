// Frost prints a histogram of temperatures and the coldest readings.
package main

import (
	"bufio"
	"bytes"
	"container/heap"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
)

type reading struct {
	station string
	temp    float64
}

type coldest []reading

func (h coldest) Len() int           { return len(h) }
func (h coldest) Less(i, j int) bool { return h[i].temp > h[j].temp }
func (h coldest) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *coldest) Push(x any)        { *h = append(*h, x.(reading)) }
func (h *coldest) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func main() {
	var hist [20]int
	top := &coldest{}
	rd := bufio.NewReaderSize(os.Stdin, 1<<16)
	lines := 0
	for { // want ordered+reduce "reduce: lines"
		line, err := rd.ReadBytes('\n')
		if len(line) > 0 {
			lines++
			line = bytes.TrimRight(line, "\r\n")
			if i := bytes.LastIndexByte(line, ';'); i >= 0 {
				if t, err := strconv.ParseFloat(string(line[i+1:]), 64); err == nil {
					bin := int(math.Floor(t/10)) + 10
					hist[max(0, min(bin, len(hist)-1))]++
					if top.Len() < 10 {
						heap.Push(top, reading{string(line[:i]), t})
					} else if t < (*top)[0].temp {
						(*top)[0] = reading{string(line[:i]), t}
						heap.Fix(top, 0)
					}
				}
			}
		}
		if err == io.EOF {
			break
		}
		if err != nil {
			panic(err)
		}
	}
	for i, n := range hist {
		fmt.Printf("%4d %s\n", (i-10)*10, strings.Repeat("#", 100*n/max(lines, 1)))
	}
	for top.Len() > 0 {
		fmt.Println(heap.Pop(top))
	}
}

//oracle:input weather stdin
