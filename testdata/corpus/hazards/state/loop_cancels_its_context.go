// Cancels, by a test of state, the context that it polls, and so must stop at just that row.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

func main() {
	parent, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	ctx := context.WithValue(parent, "job", 1)
	counts, size := map[string]int{}, 0
	in := bufio.NewScanner(os.Stdin)
rows:
	for in.Scan() { // want ordered
		select {
		case <-ctx.Done():
			break rows
		default:
		}
		name, _, _ := strings.Cut(strings.ToUpper(in.Text()), ";")
		counts[name]++
		if size += len(name); size > 700 {
			cancel(errors.New("enough"))
		}
	}
	fmt.Println(counts, context.Cause(ctx))
}
