package distribute_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
	"github.com/makeparallel/makeparallel/platform"
)

const frame = `package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
)

type node struct{ n int }

var (
	nodes  = []*node{{1}, {2}}
	boxes  = []any{1, "a"}
	widths = map[string]int{"a": 1}
	counts = map[bool]int{}
	totals = map[string]*node{}
)

type tag string

func (t tag) String() string { return fmt.Sprint(t == "", cap(nodes)) }

type level int

func (l *level) UnmarshalJSON(text []byte) error {
	*l = level(len(text) + len(boxes))
	return nil
}

func has[T comparable](all []T, one T) bool { return all[0] == one }

var (
	errOdd  = errors.New("odd")
	errLast = errors.New("last")
)

func check(s string) (fixed, changed error) {
	if len(s)%%2 == 1 {
		return errOdd, errLast
	}
	return nil, nil
}

func main() {
	errLast = json.Unmarshal(nil, nil)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		line := strings.ToUpper(lines.Text())
		%s
	}
	fmt.Println(counts, widths)
}
`

func TestOnlySteadyRowsAreShared(t *testing.T) {
	const text = `package main

import "fmt"

func main() {
	rows := make([][]float64, 1000)
	for n := 1; n < 100; n *= 2 {
		for i, row := range rows {
			fmt.Println(i, row)
		}
		%s
	}
}
`
	for _, c := range []struct {
		then   string
		shared bool
	}{
		{"", true},
		{"rows[1] = nil", false},
		{"rows[1] = make([]float64, 1); rows[1][0]++", false},
		{"copy(rows, rows[1:])", false},
	} {
		result, err := compile.Compile(scripttest.Load(t, fmt.Sprintf(text, c.then)), compile.Options{Platform: &platform.Description{MPI: true}})
		if err != nil {
			t.Errorf("%+v: %v", c, err)
		} else if plan := result.Plan.Text(); strings.Contains(plan, "keeps its own share") != c.shared {
			t.Errorf("%+v:\n%s", c, plan)
		}
	}
}

func TestLentBuffersAreNotShared(t *testing.T) {
	const text = `package main

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"os"
)

func main() {
	lines := bufio.NewReader(os.Stdin)
	records := csv.NewReader(os.Stdin)
	for n := 1; n < 100; n *= 2 {
		%s
		for i, item := range items {
			fmt.Println(i, item)
		}
	}
	_, _ = lines, records
}
`
	for take, shared := range map[string]bool{
		"items, _ := lines.Peek(100)":                                       false,
		"line, _, _ := lines.ReadLine(); items := [][]byte{line, line[1:]}": false,
		"records.ReuseRecord = true; items, _ := records.Read()":            false,
		"items := os.Args": true,
	} {
		result, err := compile.Compile(scripttest.Load(t, fmt.Sprintf(text, take)), compile.Options{Platform: &platform.Description{MPI: true}})
		if err != nil {
			t.Errorf("%s: %v", take, err)
		} else if plan := result.Plan.Text(); strings.Contains(plan, "keeps its own share") != shared {
			t.Errorf("%s:\n%s", take, plan)
		}
	}
}

func TestPlanSaysWhereLoopsRun(t *testing.T) {
	for body, want := range map[string]string{
		`fmt.Printf("%q %d\n", line, widths[line])`:                                   "runs on all ranks",
		`widths[line] = 3*widths[line] + 1`:                                           "its keys are shuffled",
		`counts[line < "M"]++`:                                                        "runs on rank 0: its key is not made of integers and strings",
		`fmt.Printf("%q %v\n", line, boxes[len(line)%2] == nil)`:                      "runs on rank 0: it reads boxes, and a value of type any cannot be copied",
		`fmt.Printf("%q %v\n", line, nodes[len(line)%2] == nodes[0])`:                 "runs on rank 0: it compares values of type *node",
		`fmt.Printf("%q %d\n", line, cap(nodes[len(line)%2:]))`:                       "runs on rank 0: it calls cap",
		`fmt.Printf("%q %v\n", line, []tag{tag(line)})`:                               "runs on rank 0: it calls cap",
		`fmt.Printf("%q %v\n", line, has(nodes, nodes[len(line)%2]))`:                 "runs on rank 0: it compares values of type *node",
		`fmt.Printf("%q %v\n", line, has([]string{"A"}, line))`:                       "runs on all ranks",
		`a, b := check(line); fmt.Printf("%q %v\n", line, a == b)`:                    "runs on all ranks",
		`var v struct{ L level }; json.Unmarshal([]byte(line), &v); fmt.Println(v.L)`: "runs on rank 0: it reads boxes",
		`if totals[line] == nil { totals[line] = &node{} }; totals[line].n++`:         "its keys are committed on rank 0",
	} {
		result, err := compile.Compile(scripttest.Load(t, fmt.Sprintf(frame, body)), compile.Options{Platform: &platform.Description{MPI: true}})
		if err != nil {
			t.Errorf("%s: %v", body, err)
		} else if text := result.Plan.Text(); !strings.Contains(text, want) {
			t.Errorf("%s: want %q in:\n%s", body, want, text)
		}
	}
}

func TestPlanSaysWhereJobsRun(t *testing.T) {
	const text = `package main

import (
	"os"

	"github.com/makeparallel/makeparallel/runtime/job"
)

var seen int

%s

func main() { job.Among(job.All().Each(), os.Args, nil, task).Run() }
`
	for task, want := range map[string]string{
		`func task(s string, _ job.Team) int { b, _ := os.ReadFile(s); return len(b) }`: "run on their teams' ranks",
		`func task(s string, _ job.Team) int { seen++; return 0 }`:                      "the package-level variable seen",
		`func task(s string, _ job.Team) error { return os.Remove(s) }`:                 "it uses os.Remove",
		`func task(s string, _ job.Team) func() { return nil }`:                         "cannot be copied",
		`var task = func(s string, _ job.Team) int { return 0 }`:                        "only a declared function",
	} {
		result, err := compile.Compile(scripttest.Load(t, fmt.Sprintf(text, task)), compile.Options{Platform: &platform.Description{MPI: true}})
		if err != nil {
			t.Errorf("%s: %v", task, err)
		} else if text := result.Plan.Text(); !strings.Contains(text, want) {
			t.Errorf("%s: want %q in:\n%s", task, want, text)
		}
	}
}

func TestOnlyPlainWritesAreLeftToTheRanks(t *testing.T) {
	const write = `_, err := fmt.Printf("%q\n", line); `
	for body, want := range map[string]bool{
		`fmt.Printf("%q\n", line)`:                                           true,
		write + `if err != nil { panic(err) }`:                               true,
		write + `if err != nil { panic(strings.ToLower(line)) }`:             false,
		`if errLast != nil { break }; _, errLast = fmt.Printf("%q\n", line)`: false,
		write + `if err == nil { widths["ok"] = 2*widths["ok"] + 1 }`:        false,
		`fmt.Printf("%q\n", line); fmt.Fprintln(os.Stderr, line)`:            false,
	} {
		result, err := compile.Compile(scripttest.Load(t, fmt.Sprintf(frame, body)), compile.Options{Platform: &platform.Description{MPI: true}})
		if err != nil {
			t.Errorf("%s: %v", body, err)
		} else if text := result.Plan.Text(); strings.Contains(text, "writes its own part") != want {
			t.Errorf("%s: want %t in:\n%s", body, want, text)
		}
	}
}
