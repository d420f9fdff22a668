package analysis_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/analysis/summary"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
)

// analyse returns the facts about a script, which gets an import for each package that it seems to use.
func analyse(t *testing.T, text string) *analysis.Facts {
	t.Helper()
	imports := ""
	for _, path := range strings.Fields("bytes container/heap encoding/xml errors flag fmt io log math/big os strings sync text/template time unicode/utf8") {
		if strings.Contains(text, path[strings.LastIndexByte(path, '/')+1:]+".") {
			imports += fmt.Sprintf("import %q\n", path)
		}
	}
	p := scripttest.Load(t, "package main\n"+imports+text)
	facts, err := analysis.Analyze(p, analysis.Options{Summarise: summary.New(p, nil, "").Of})
	if err != nil {
		t.Fatal(err)
	}
	return facts
}

// frameOf returns the first frame of the named function.
func frameOf(t *testing.T, facts *analysis.Facts, name string) *pointsto.Frame {
	t.Helper()
	for _, f := range facts.Points.Frames {
		if f.Func.Name == name {
			return f
		}
	}
	t.Fatalf("%s is never called", name)
	return nil
}

// In each body, s is a string, b a slice of bytes and n a number, all from the row. The answer is "bounded", "needs n",
// "finite" or "unproved".
func TestBounds(t *testing.T) {
	for _, c := range []struct{ body, want string }{
		{`for range s {}`, "bounded"},
		{`for i := 0; i < len(s); i++ {}`, "bounded"},
		{`for i := 0; i < n; i++ {}`, "needs n"},
		{`for i := n; i > 0; i -= 2 {}`, "needs n"},
		{`for i := 0; i < n; i++ { b[i] = 0 }`, "bounded"},
		{`for range n % 100 {}`, "bounded"},
		{`for range 1 << n {}`, "finite"},
		{`for range int(float64(n) * 1.5) {}`, "finite"},
		{`for i := 0; i < 1<<62; i++ { if i == n { break } }`, "finite"},
		{`for i := 0; i < len(s); { if s[i] == ' ' { i += 2 } else { i++ } }`, "bounded"},
		{`for i := 0; i < len(s); { if s[i] == ' ' { continue }; i++ }`, "unproved"},
		{`for i := 0; i < len(s); i += n {}`, "unproved"},
		{`for i := 0; i < len(s); i++ { if s[i] == '-' { i-- } }`, "unproved"},
		{`for i := 0; i < len(s); i++ { for i < len(s) && s[i] == ' ' { i++ } }`, "bounded"},
		{`for i := 0; i < len(b); i++ { b = append(b, 0) }`, "unproved"},
		{`p := &b; grow := func() { *p = append(*p, 0) }; for i := 0; i < len(*p); i++ { grow() }`, "unproved"},
		{`for c := byte(0); c <= b[0]; c++ {}`, "unproved"},
		{`for n > 0 { n /= 10 }`, "bounded"},
		{`for n != 0 { n >>= 1 }`, "unproved"},
		{`for n != 1 { n = n/2 + n%2*(3*n) }`, "unproved"},
		{`for len(b) > 0 { b = b[1:] }`, "bounded"},
		{`for len(b) > 0 { b = b[:len(b)-1] }`, "bounded"},
		{`for len(b) > 0 { b = b[b[0]:] }`, "unproved"},
		{`for len(b) > 0 { b = b[1:]; b = b[:cap(b)]; b = append(b, 1) }`, "unproved"},
		{`for { i := strings.IndexByte(s, ','); if i < 0 { break }; s = s[i+1:] }`, "bounded"},
		{`for { i := strings.IndexByte(s, ','); s = s[i+1:] }`, "unproved"},
		{`for len(s) > 0 { _, size := utf8.DecodeRuneInString(s); s = s[size:] }`, "bounded"},
		{`for { r, size := utf8.DecodeRuneInString(s); if r == ';' { break }; s = s[size:] }`, "unproved"},
		{`m := map[int]bool{0: true}; for k := range m { m[k] = false }`, "bounded"},
		{`m := map[int]bool{0: true}; alias := m; for k := range m { alias[k+1] = true }`, "unproved"},
		{`again: if n++; n > 0 { goto again }`, "unproved"},
		{`if n > 0 { f(s, b, n-1) }`, "unproved"},
		{`_ = make([]int, 2*len(s)+1)`, "bounded"},
		{`_ = make([]int, n)`, "needs n"},
		{`size := 1; for range s { size *= 2 }; _ = make([]int, size)`, "finite"},
		{`size := 0; for range s { size += 2 }; _ = make([]int, size)`, "bounded"},
		{`_ = strings.Repeat(s, n)`, "needs n"},
		{`repeat := strings.Repeat; _ = repeat(s, 3)`, "unproved"},
		{`func(k int) { _ = make([]int, k) }(len(s))`, "bounded"},
		{`func(k int) { _ = make([]int, k) }(1 << n)`, "finite"},
		{`new(big.Int).Exp(big.NewInt(3), big.NewInt(int64(n)), nil)`, "unproved"},
		{`xml.Unmarshal(b, &n)`, "unproved"},
	} {
		facts := analyse(t, "func f(s string, b []byte, n int) {\n"+c.body+"\n}\nfunc main() { f(os.Args[0], []byte(os.Args[1]), len(os.Args)) }")
		bound := facts.FrameBound(frameOf(t, facts, "f"))
		got := [...]string{analysis.Unproved: "unproved", analysis.Finite: "finite", analysis.Bounded: "bounded"}[bound.Ending]
		if bound.Ending == analysis.Bounded && bound.Needs.Has(2) {
			got = "needs n"
		}
		if got != c.want {
			t.Errorf("%s is %s, want %s", c.body, got, c.want)
		}
	}
}

func TestPanics(t *testing.T) {
	for body, want := range map[string]bool{
		`_ = strings.ToLower(s)`:              false,
		`_ = strings.Repeat(s, 2)`:            true,
		`_ = s[0]`:                            true,
		`_ = double(len(s))`:                  false,
		`_ = 1 / double(len(s))`:              true,
		`var g func(); g()`:                   true,
		`_ = errors.Is(io.EOF, io.EOF)`:       true,
		`_ = strings.TrimFunc(s, nil)`:        true,
		`_, _ = xml.Marshal(s)`:               true,
		`_ = bytes.NewBufferString(s) == nil`: false,
	} {
		facts := analyse(t, "func double(n int) int { return 2 * n }\nfunc f(s string) {\n"+body+"\n}\nfunc main() { f(os.Args[0]) }")
		if got := facts.FrameMayPanic(frameOf(t, facts, "f")); got != want {
			t.Errorf("%s may panic: %v, want %v", body, got, want)
		}
	}
}

// In each script, the question is whether act may change what look reads, by the end of the loop that calls both.
func TestWhatACallMayChange(t *testing.T) {
	const frame = `
type config struct{ Limit int }
type queue []*config
func (q queue) Len() int { return len(q) }
func (q queue) Less(i, j int) bool { return i < j }
func (q queue) Swap(i, j int) {}
func (q *queue) Push(any) {}
func (q *queue) Pop() any { return c }
var c, other = new(config), new(config)
var mu sync.Mutex
var page = template.New("")
func look() int { return c.Limit }
func act() { %s }
func main() {
	%s
	for range 100 { act(); look() }
	%s
}`
	for name, c := range map[string]struct {
		act, before, after string
		want               bool
	}{
		"given in the loop":              {act: `page.Execute(io.Discard, c)`, want: true},
		"never given":                    {act: `page.Execute(io.Discard, other)`},
		"given earlier":                  {act: `page.Execute(io.Discard, other)`, before: `page.Execute(io.Discard, c)`, want: true},
		"given only later":               {act: `page.Execute(io.Discard, other)`, after: `page.Execute(io.Discard, c)`},
		"given to another package":       {act: `page.Execute(io.Discard, other)`, before: `xml.Unmarshal(nil, c)`},
		"one was given the other's":      {act: `page.Execute(io.Discard, other)`, before: `d := xml.NewDecoder(nil); d.Decode(c); page.Execute(nil, d)`, want: true},
		"by a callback":                  {act: `page.Execute(io.Discard, other)`, before: `page.Funcs(template.FuncMap{"f": func() int { c.Limit++; return 0 }})`, want: true},
		"a print meets no library":       {act: `fmt.Println()`, before: `xml.Unmarshal(nil, c)`},
		"a lock that it holds does":      {act: `mu.Lock()`, before: `xml.Unmarshal(nil, []any{c, &mu})`, want: true},
		"any other lock does not":        {act: `mu.Lock()`, before: `xml.Unmarshal(nil, c)`},
		"in a package's state":           {act: `flag.Set("limit", "1")`, before: `flag.IntVar(&c.Limit, "limit", 0, "")`, want: true},
		"what a callback returns":        {act: `heap.Pop(new(queue)).(*config).Limit++`, want: true},
		"an error leads only to errors":  {act: `page.Execute(nil, fmt.Errorf("%v %w", c, io.EOF))`},
		"the script's own error is held": {act: `page.Execute(nil, errors.Join(holder{c}))`, want: true},
	} {
		facts := analyse(t, fmt.Sprintf(frame, c.act, c.before, c.after)+"\ntype holder struct{ c *config }\nfunc (holder) Error() string { return \"\" }")
		main := frameOf(t, facts, "main")
		var loop *ir.Stmt
		for s := range ir.All(main.Func.Body) {
			if s.IsLoop() {
				loop = s
			}
		}
		turn, err := facts.Attach(pointsto.Attachment{
			Func: &ir.Func{Body: loop.Body}, Horizon: facts.Points.Horizon(pointsto.Site{Frame: main, Stmt: loop}),
		})
		if err != nil {
			t.Fatal(err)
		}
		effects := map[string]*pointsto.Effects{}
		for _, f := range turn.Frames {
			effects[f.Func.Name] = turn.Summary(f)
		}
		if got := turn.Overlaps(effects["act"].Writes, effects["look"].Reads); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestGoroutinesThatLibrariesStart(t *testing.T) {
	for body, want := range map[string]bool{
		`go func() {}()`: true,
		`var wg sync.WaitGroup; wg.Go(func() {})`: true,
		`time.AfterFunc(0, func() {})`:            true,
		`var once sync.Once; once.Do(func() {})`:  false,
	} {
		if got := analyse(t, "func main() {\n"+body+"\n}").Spawns(); got != want {
			t.Errorf("%s starts a goroutine: %v, want %v", body, got, want)
		}
	}
}

// Every variable may point to every object, so the solver's work grows with the cube of their number.
func TestTheBudgetEndsTheAnalysis(t *testing.T) {
	var text strings.Builder
	text.WriteString("package main\ntype node struct{ next *node }\nvar all *node\nfunc main() {\n")
	for range 400 {
		text.WriteString("all = &node{all}; all.next.next = all.next\n")
	}
	if _, err := analysis.Analyze(scripttest.Load(t, text.String()+"}"), analysis.Options{}); !errors.Is(err, analysis.ErrTooLarge) {
		t.Errorf("got %v, want %v", err, analysis.ErrTooLarge)
	}
}
