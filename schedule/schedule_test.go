package schedule_test

import (
	"testing"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/normalise"
	"github.com/makeparallel/makeparallel/expand/partition"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
	"github.com/makeparallel/makeparallel/schedule"
)

// Each want has a letter for each loop, in the order of the text: a stage, a sweep, or neither.
func TestWhichLoopsAreChosen(t *testing.T) {
	for _, c := range []struct{ name, body, want string }{
		{"costly turns", `for _, s := range os.Args { n += parse(s) }`, "S"},
		{"cheap turns", `for _, v := range xs { n += v }`, "-"},
		{"a stated few", `for _, s := range os.Args[:3] { n += parse(s) }`, "-"},
		{"work that is in order", `for _, s := range os.Args { n = parse(s + strconv.Itoa(n)) }`, "-"},
		{"the outer of two", `for _, s := range os.Args { for _, t := range os.Args { n += parse(s + t) } }`, "S-"},
		{"the inner, if the outer turns seldom", `for i := range 2 { for _, s := range os.Args { n += parse(s) >> i } }`, "-S"},
		{"cheap turns in rounds", `for n < 1000 { sum := 0; for _, v := range xs { sum += v ^ n }; n += sum }`, "-W"},
	} {
		facts, err := analysis.Analyze(scripttest.Load(t, `package main
import ("os"; "strconv")
func parse(s string) int { v, _ := strconv.ParseFloat(s, 64); return int(v) }
func main() {
n, xs := 0, make([]int, len(os.Args))
`+c.body+`
println(n, len(xs))
}`), analysis.Options{})
		if err != nil {
			t.Fatal(err)
		}
		p, stages := normalise.Loops(facts, false, nil, nil), map[*iteration.Loop]*stage.Stage{}
		for _, loop := range p.Loops {
			if loop.Refusal == nil {
				stages[loop] = partition.Expand(loop.Iteration)
			}
		}
		var pl plan.Plan
		schedule.Choose(p, stages, schedule.ByCost).Program(&pl)
		got := ""
		for i, loop := range p.Loops {
			switch {
			case pl.Loops[i].Mode == plan.Serial:
				got += "-"
			case stages[loop].Swept:
				got += "W"
			default:
				got += "S"
			}
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s, in\n%s", c.name, got, c.want, pl.Text())
		}
	}
}
