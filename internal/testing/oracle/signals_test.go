//go:build linux || darwin

package oracle

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/signal"
	"strings"
	"testing"
)

// groupsThenPrints spills under a small budget, and prints more than a pipe holds.
const groupsThenPrints = `package main

import ("bufio"; "fmt"; "maps"; "os"; "slices")

func main() {
	var lines []string
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		lines = append(lines, in.Text())
	}
	byLength := map[int][]string{}
	for _, line := range lines {
		byLength[len(line)] = append(byLength[len(line)], line)
	}
	for _, length := range slices.Sorted(maps.Keys(byLength)) {
		fmt.Println(length, byLength[length])
	}
}
`

func TestEndsAsTheScriptDoes(t *testing.T) {
	pair, err := Compile(&Script{Name: "signals", Source: groupsThenPrints})
	if err != nil {
		t.Fatal(err)
	}
	b, err := BuildAll(t.TempDir(), Machine{Name: "host"}, []*Pair{pair})
	if err != nil || !strings.Contains(pair.Plan.Text(), "with one shuffle") {
		t.Fatal(err, pair.Plan.Text())
	}
	// A child would inherit an ignored interrupt, but not a handled one.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	for want, end := range map[string]func(*os.Process, io.Closer) error{
		"signal: broken pipe": func(_ *os.Process, out io.Closer) error { return out.Close() },
		"signal: interrupt":   func(p *os.Process, _ io.Closer) error { return p.Signal(os.Interrupt) },
		"signal: killed":      func(p *os.Process, _ io.Closer) error { return p.Kill() },
	} {
		for side, form := range []string{"serial", "parallel"} {
			t.Run(want+"/"+form, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), b.Patience)
				defer cancel()
				scratch, stderr := t.TempDir(), new(strings.Builder)
				cmd := b.command(ctx, b.built[pair][side], b.ScriptTime)
				cmd.Env = append(cmd.Env, "MAKEPARALLEL_MEMORY=256KiB", "MAKEPARALLEL_WORKERS=3", "MAKEPARALLEL_CHUNK=4096", "MAKEPARALLEL_SCRATCH="+scratch)
				cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Repeat("a\n"+strings.Repeat("b", 60)+"\n", 20000)), stderr
				out, _ := cmd.StdoutPipe()
				if err := cmd.Start(); err != nil {
					t.Fatal(err)
				}
				if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
					t.Error(err)
				}
				if err := end(cmd.Process, out); err != nil {
					t.Error(err)
				}
				_ = cmd.Wait()
				if left, _ := os.ReadDir(scratch); cmd.ProcessState.String() != want || stderr.Len() > 0 || len(left) > 0 {
					t.Errorf("ended with %v, saying %q and leaving %v", cmd.ProcessState, stderr, left)
				}
			})
		}
	}
}
