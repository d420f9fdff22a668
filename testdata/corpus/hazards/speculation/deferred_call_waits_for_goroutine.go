// The commit panics, and a deferred call waits for a goroutine that prints the counts.
//
//oracle:nothresholds
package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

var counts = map[string]int{}
var slots = make([]int, 600)

func main() {
	stop, done := make(chan bool), make(chan bool)
	go func() {
		<-stop
		fmt.Println(counts)
		close(done)
	}()
	defer func() {
		close(stop)
		<-done
	}()
	in := bufio.NewScanner(os.Stdin)
	t := 0.0
	for in.Scan() { // want ordered
		name, num, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(num, 64)
		counts[name]++
		t += math.Abs(v)
		slots[int(t/5)]++
	}
}
