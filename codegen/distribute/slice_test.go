package distribute_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
	"github.com/makeparallel/makeparallel/platform"
)

const filling = `package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"sort"
	"strings"
)

var _, at = sort.Ints, 0

func first[T any](all []T) T { return all[0] }

func step() int { at++; return at }

func main() {
	var rows, old [][]float64
	for range 2 {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			rows = append(rows, []float64{math.Log(float64(len(strings.ToUpper(lines.Text()))))})
		}
		if len(old) > 9 {
			os.Exit(1)
		}
		%s
	}
	%s
	for range 5 {
		for _, row := range rows {
			fmt.Printf("%%.2f\n", math.Log(row[0]))
		}
	}
}
`

func TestRowsStayOnlyIfTheScriptCannotTell(t *testing.T) {
	const kept = "each rank keeps the part of rows"
	for _, c := range []struct{ between, after, want string }{
		{"", "fmt.Println(rows[3], len(rows[1:]), cap(rows))", kept},
		{"", "for _, row := range rows[:2] { at += len(row); os.Chdir(\"..\") }", kept},
		{"", "fmt.Println(rows)", "needed as a real slice"},
		{"", "old = append(old, rows...)", "needed as a real slice"},
		{"", "rows = append(rows, nil)", "needed as a real slice"},
		{"", "sort.Slice(rows, func(i, j int) bool { return rows[i][0] < rows[j][0] })", "needed as a real slice"},
		{"", "rows[0][0] = 1", "may be changed"},
		{"", "rows[0] = nil", "may be changed"},
		{"", "fmt.Println(&rows[0][0] == &rows[1][0])", "by the address"},
		{"", "fmt.Println((*[1]float64)(rows[0]) == nil)", "is converted"},
		{"", "fmt.Println(first(rows))", "cannot be rewritten"},
		{"", "fmt.Println(rows[uint8(at)])", "cannot be rewritten"},
		{"", "fmt.Println(rows[at], step())", "before a call"},
		{"", "fmt.Println(os.Args[at], rows[at], rows[len(rows)-1][at/2])", kept},
		{"", "old[at] = rows[len(os.Getenv(\"A\"))]", kept},
		{"", "fmt.Println(rows[len(os.Getenv(\"A\"))], os.Args[at])", kept},
		{"", "fmt.Println(os.Args[at], rows[len(os.Getenv(\"A\"))])", "may panic"},
		{"", "fmt.Println(os.Args[at], rows[9/at])", "may panic"},
		{"", "fmt.Println(rows[9/at], os.Getpid())", "may panic"},
		{"", "var sums []float64; sums[at] += rows[9%at][0]", "may panic"},
		{"", "var p *struct{ n int }; fmt.Println(9/at + len(rows[p.n]))", "may panic"},
		{"", "{ rows := make([][]float64, at); fmt.Println(os.Args[at], rows[9/at]) }", "may panic"},
		{"", "for range 3 { for _, row := range rows { os.Chdir(os.Args[len(row)]) } }", "again and again"},
		{"", "for i := range rows { fmt.Printf(\"%f\", math.Log(rows[i/2][0])) }", "each turn's own row"},
		{"at += len(rows[0])", "", kept},
		{"old = rows", "", "before its last append"},
		{"rows = rows[:0]", "", "before its last append"},
	} {
		r, err := compile.Compile(scripttest.Load(t, fmt.Sprintf(filling, c.between, c.after)), compile.Options{Platform: &platform.Description{MPI: true}})
		if err != nil {
			t.Fatal(c, err)
		}
		if notes := r.Plan.Text(); !strings.Contains(notes, c.want) {
			t.Errorf("%+v: got\n%s", c, notes)
		}
	}
}
