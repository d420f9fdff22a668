package partition_test

import (
	"slices"
	"testing"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/expand/normalise"
	"github.com/makeparallel/makeparallel/expand/partition"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
)

// A plan shows only modes. These are the kinds behind them.
func TestKindsOfPieces(t *testing.T) {
	for body, want := range map[string][]stage.Kind{
		`n += v`:                    {stage.Reduce},
		`n = max(n, v)`:             {stage.Reduce},
		`list = append(list, v)`:    {stage.Reduce},
		`out[v%8]++`:                {stage.Reduce},
		`out[i] = v`:                {stage.Scatter},
		`if v > n { n, at = v, s }`: {stage.Sieved},
		`at = s`:                    {stage.Sieved},
		`m[s] += v`:                 {stage.Keyed},
		`m[s] += v; n += v`:         {stage.Keyed, stage.Reduce},
		`n = n*3 + v`:               {stage.Ordered},
		`m[s] += v; n = n*3 + v`:    {stage.Keyed, stage.Ordered},
		`m[s] = len(m) + v`:         {stage.Ordered},

		`if _, ok := m[s]; !ok { list = append(list, v) }; m[s] += v`: {stage.Keyed, stage.Tail},
	} {
		facts, err := analysis.Analyze(scripttest.Load(t, `package main
import ("os"; "strconv")
func main() {
n, at, m, list, out := 0, "", map[string]int{}, []int{}, make([]int, len(os.Args))
for i, s := range os.Args { v, _ := strconv.Atoi(s); _, _ = i, v; `+body+` }
println(n, at, len(m), len(list), out[0])
}`), analysis.Options{})
		if err != nil {
			t.Fatal(err)
		}
		loop := normalise.Loops(facts, false, nil, nil).Loops[0]
		if loop.Refusal != nil {
			t.Fatalf("%s: %s", body, loop.Refusal.Reason)
		}
		var got []stage.Kind
		for _, p := range partition.Expand(loop.Iteration).Pieces {
			got = append(got, p.Kind)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got the kinds %v, want %v", body, got, want)
		}
	}
}

// Another process may be told that a file is ready, so an explicit Flush must reach it before the next statement.
func TestFlushWaitsForLaggingWriters(t *testing.T) {
	facts, err := analysis.Analyze(scripttest.Load(t, `package main
import ("bufio"; "os"; "strings")
func main() {
f, _ := os.Create("out")
w, n := bufio.NewWriter(f), 0
for _, s := range os.Args { n++; w.WriteString(strings.ToUpper(s)); if n%100 == 0 { w.Flush(); os.Stdout.WriteString("ready") } }
}`), analysis.Options{})
	if err != nil {
		t.Fatal(err)
	}
	pieces := partition.Expand(normalise.Loops(facts, false, nil, nil).Loops[0].Iteration).Pieces
	p, got := pieces[len(pieces)-1], map[string]stage.Wait{}
	for s, wait := range p.Waits {
		got[s.Callee.(*ir.FuncRef).Object.Name()] = wait
	}
	if p.Lag != stage.Buffers || got["Flush"] != stage.WaitAlways || got["WriteString"] != stage.WaitIfBypassing {
		t.Errorf("%q lag, and the waits are %v", p.Lag, got)
	}
}

func TestASlabIsOnlyForSlicesThatAllStayAlive(t *testing.T) {
	const fill = `out[i] = make([]int, 4); out[i][0] = v; `
	for body, want := range map[string]bool{
		fill:                                  true,
		fill + `if v > 0 { out[i] = nil }`:    false,
		fill + `out[i] = []int{out[i][0]}`:    false,
		`if v > 0 { ` + fill + ` }`:           false,
		`row := make([]int, 4); out[v] = row`: false,
	} {
		facts, err := analysis.Analyze(scripttest.Load(t, `package main
import ("os"; "strconv")
func main() {
out := make([][]int, len(os.Args))
for i, s := range os.Args { v, _ := strconv.Atoi(s); _ = i; `+body+` }
println(len(out[0]))
}`), analysis.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := partition.Expand(normalise.Loops(facts, false, nil, nil).Loops[0].Iteration).Slab != nil; got != want {
			t.Errorf("%s: has a slab is %v", body, got)
		}
	}
}
