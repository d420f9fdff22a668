// A row's string, or the place that its reader has reached, is seen by a way round.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

func offer(names chan string, name string) {
	select {
	case names <- name:
	default:
	}
}

func sent(in *bufio.Scanner) {
	names := make(chan string, 500)
	for in.Scan() { // want ordered "ordered: .*offer"
		name, _, _ := strings.Cut(in.Text(), ";")
		offer(names, strings.TrimSpace(name))
	}
	close(names)
	for name := range names {
		fmt.Println(name)
	}
}

func sumLater(wg *sync.WaitGroup, gate chan bool, sum *int, s string) {
	wg.Add(1)
	go func() {
		defer wg.Done()
		<-gate
		for _, r := range s {
			*sum += int(r)
		}
	}()
}

func spawned(in *bufio.Scanner) {
	var wg sync.WaitGroup
	gate, sums, n := make(chan bool), make([]int, 100), 0
	for in.Scan() { // want ordered "ordered: .*sumLater"
		if name, _, _ := strings.Cut(in.Text(), ";"); len(fmt.Sprint(name, n))%2 == 0 && n < len(sums) {
			sumLater(&wg, gate, &sums[n], name)
			n++
		}
	}
	close(gate)
	wg.Wait()
	fmt.Println(sums)
}

// The defer keeps this from being inlined.
func zoned(name string) time.Time {
	defer func() {}()
	return time.Unix(0, 0).In(time.FixedZone(name, 0))
}

func zonesAndLayouts(in *bufio.Scanner) {
	var times []time.Time
	var errs []error
	for in.Scan() { // want reduce
		_, err := time.Parse(in.Text(), "x")
		times = append(times, zoned(in.Text()))
		errs = append(errs, err)
	}
	fmt.Println(times, errs)
}

func progress(text string) {
	r := strings.NewReader(text)
	for in := bufio.NewScanner(r); in.Scan(); { // want serial `r\.Len`
		if strings.HasSuffix(in.Text(), "7.7") {
			fmt.Println("left:", r.Len())
		}
	}
}

func printedRest(text string) {
	buf, n := bytes.NewBufferString(text), 0
	for in := bufio.NewScanner(buf); in.Scan(); { // want serial `fmt\.Println|buf`
		if n += len(strings.ToUpper(in.Text())); n > 3000 {
			break
		}
	}
	fmt.Println(buf)
}

func allowance(text string) {
	r, n := &io.LimitedReader{R: strings.NewReader(text), N: 10_000}, 0
	for in := bufio.NewScanner(r); in.Scan(); { // want serial `r\.N`
		if n += len(strings.ToUpper(in.Text())); n > 3000 {
			break
		}
	}
	fmt.Println(r.N)
}

func sizeFirst(text string) {
	r, n := strings.NewReader(text), 0
	fmt.Println(r.Len())
	in := bufio.NewScanner(r)
	for in.Scan() { // want reduce
		n += len(strings.ToUpper(in.Text()))
	}
	fmt.Println(n, in.Err())
}

func rewindIf(wanted bool, f *os.File) {
	if wanted {
		f.Seek(0, io.SeekStart)
	}
}

func notRewound() {
	f, _ := os.Open(os.Getenv("INPUT"))
	other, _ := os.Open(os.Getenv("INPUT"))
	n := 0
	for in := bufio.NewScanner(f); in.Scan(); { // want serial `io\.ReadAll`
		if n += len(strings.ToUpper(in.Text())); n > 3000 {
			break
		}
	}
	other.Seek(0, io.SeekStart)
	rewindIf(n < 0, f)
	rest, _ := io.ReadAll(f)
	fmt.Println(len(rest))
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	sent(bufio.NewScanner(strings.NewReader(text)))
	spawned(bufio.NewScanner(strings.NewReader(text)))
	zonesAndLayouts(bufio.NewScanner(strings.NewReader(text)))
	progress(text)
	printedRest(text)
	allowance(text)
	sizeFirst(text)
	notRewound()
}
