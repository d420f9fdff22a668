// Polls a context in each of the usual ways, none of which may cost the loop its keyed state.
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

type job struct {
	ctx    context.Context
	counts map[string]int
}

func (j *job) run(ctx context.Context, in *bufio.Scanner) error {
	done := ctx.Done()
	for in.Scan() && ctx.Err() == nil { // want keyed
		select {
		case <-done:
			return context.Cause(ctx)
		default:
		}
		select {
		default:
			name, _, _ := strings.Cut(in.Text(), ";")
			j.counts[name]++
		case <-j.ctx.Done():
			return j.ctx.Err()
		}
	}
	return in.Err()
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	limited, cancel := context.WithTimeout(ctx, time.Hour)
	defer cancel()
	j := &job{ctx, map[string]int{}}
	err := j.run(limited, bufio.NewScanner(os.Stdin))
	fmt.Println(j.counts, err)
}
