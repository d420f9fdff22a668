package normalise_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/normalise"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
)

func firstLoop(t *testing.T, body string) *iteration.Loop {
	facts, err := analysis.Analyze(scripttest.Load(t, `package main
import ("bufio"; "os"; "strconv")
func main() {
in, sum := bufio.NewScanner(os.Stdin), 0
`+body+`
println(sum, in == nil)
}
func parse(s string) int { v, _ := strconv.Atoi(s); return v }
func add(sum int, s string) int { return sum + parse(s) }
`), analysis.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return normalise.Loops(facts, false, nil, nil).Loops[0]
}

// However a sum over lines is spelt, all that is left for the commit is to add, and to put the sum back.
func TestSpellingsLeaveTheSameState(t *testing.T) {
	for _, body := range []string{
		`for in.Scan() { sum += parse(in.Text()) }`,
		`for { if !in.Scan() { break }; sum = sum + parse(in.Text()) }`,
		`for more := in.Scan(); more; more = in.Scan() { sum += parse(in.Text()) }`,
		`for in.Scan() { sum = add(sum, in.Text()) }`,
		`var line string; for in.Scan() { line = in.Text(); sum += parse(line) }`,
		`for in.Scan() { v, err := strconv.Atoi(in.Text()); if err != nil { return }; sum += v }`,
		`header := true; for in.Scan() { if header { header = false; continue }; sum += parse(in.Text()) }`,
	} {
		loop := firstLoop(t, body)
		if loop.Refusal != nil {
			t.Errorf("%s: %s", body, loop.Refusal.Reason)
			continue
		}
		c := loop.Iteration
		state := slices.DeleteFunc(slices.Clone(c.Graph.Stmts), func(s *ir.Stmt) bool { return c.Stmts[s] != iteration.State || s.Op == ir.Copy })
		if len(state) != 1 || state[0].Op != ir.Binary {
			t.Errorf("%s leaves %v, in\n%s", body, state, ir.Print(c.Body))
		}
	}
}

func TestRefusals(t *testing.T) {
	for body, want := range map[string]string{
		`for in.Scan() { go println(in.Text()) }`:                               "starts a goroutine",
		`var all [][]byte; for in.Scan() { all = append(all, in.Bytes()) }`:     "reader's own buffer",
		`for in.Scan() { sum += parse(in.Text()); in.Scan() }`:                  "uses the reader",
		`for sum < 100 { sum += sum + 1 }`:                                      "nor counts",
		"//makeparallel:serial\nfor in.Scan() { sum += parse(in.Text()) }":      "marked",
		`for in.Scan() { if sum > 3 { goto next }; sum++; next: println(sum) }`: "goto",
	} {
		if why := firstLoop(t, body).Refusal; why == nil || !strings.Contains(why.Reason, want) {
			t.Errorf("%s: got %+v, want %q", body, why, want)
		}
	}
}
