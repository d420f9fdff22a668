// Groups are keyed by pointers, through which the loop over them writes.
package main

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
)

type station struct{ score float64 }

func blend(stations []*station) (total float64) {
	for i := range 200_000 {
		total = math.Sqrt(stations[i%len(stations)].score + total)
	}
	return total
}

func pointerKeys(in *bufio.Scanner) {
	stations := []*station{{}, {}, {}}
	groups := map[*station][]float64{} // want "groups is held whole.*key"
	for in.Scan() {                    // want keyed
		s := stations[len(in.Text())%3]
		groups[s] = append(groups[s], float64(len(in.Text())))
	}
	for s, values := range groups { // want ordered
		score := 0.0
		for range 300 { // want serial
			for _, x := range values {
				score += math.Sqrt(x)
			}
		}
		s.score = score
	}
	fmt.Println(blend(stations))
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	data = data[:min(len(data), 50_000)]
	text := string(data)
	pointerKeys(bufio.NewScanner(strings.NewReader(text)))
}
