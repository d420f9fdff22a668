// A context is cancelled from outside. A loop that sleeps, or that asks it again in a helper, must see that at the next row.
//
//oracle:input weather arg
//oracle:nothresholds
package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"time"
)

func check(ctx context.Context) (err error) {
	defer func() { err = ctx.Err() }()
	return nil
}

func lines() *bufio.Scanner {
	f, _ := os.Open(os.Args[1])
	return bufio.NewScanner(f)
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	counts, failed := map[string]int{}, 0
	for in := lines(); in.Scan() && ctx.Err() == nil; { // want ordered
		name, _, _ := strings.Cut(in.Text(), ";")
		counts[name]++
		time.Sleep(0)
	}
	for in := lines(); in.Scan() && ctx.Err() == nil; { // want ordered
		name, _, _ := strings.Cut(in.Text(), ";")
		counts[name]++
		if check(ctx) != nil {
			failed++
		}
	}
	fmt.Println(counts, failed)
}
