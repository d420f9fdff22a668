package mutate

import (
	"regexp"
	"strings"
)

// objects have state. Each gives a type, a value made from the int $N, an int expression that changes
// the object $C, and one that only looks at it.
var objects = []string{
	"struct: *cell# ⇒ &cell#{$N} ⇒ $C.step() ⇒ $C.n",
	"struct: *cell# ⇒ &cell#{$N} ⇒ $C.step() ⇒ $C.n",
	"struct: *cell# ⇒ &cell#{$N} ⇒ $C.step() ⇒ $C.n",
	"generator: *rand.Rand ⇒ rand.New(rand.NewPCG(uint64($N), 7)) ⇒ «$C.IntN(1000)¦int($C.Uint32() >> 22)» ⇒ $C.IntN(9)",
	"generator: *rand.Rand ⇒ rand.New(rand.NewPCG(7, uint64($N))) ⇒ int($C.Float64() * 1000) ⇒ $C.IntN(9)",
	"buffer: *bytes.Buffer ⇒ bytes.NewBuffer(make([]byte, 2000+$N)) ⇒ len($C.Next(1)) ⇒ $C.Len()",
	"big.Int: *big.Int ⇒ big.NewInt(int64($N)) ⇒ int($C.Add($C, big.NewInt(3)).Int64()) ⇒ int($C.Int64())",
	"atomic: *atomic.Int64 ⇒ new(atomic.Int64) ⇒ int($C.Add(3)) ⇒ int($C.Load())",
	"list: *list.List ⇒ list.New() ⇒ $C.PushBack(1).Value.(int) ⇒ $C.Len()",
	"closure: func() int ⇒ (&cell#{$N}).step ⇒ $C() ⇒ $C()",
}

const cell = `
@top
type cell# struct{ n int }

func (c *cell#) step() int {
	c.n = (c.n*31 + 7) % 1009
	return c.n
}
`

// owners say where the row finds its object, c#. $new(N) makes one.
var owners = []string{
	"of the row: c# := $new(n#)",
	"of the row: c# := $new(n#)",
	"in a local: @before\nc# := $new(1)",
	"in a package variable: @top\nvar c# = $new(1)",
	"in an array: @top\nvar all# = [...]$T{$new(1), $new(2), $new(3)}\n@body\nc# := all#[n#%3]",
	"in a map: @before\nall# := map[int]$T{}\n@body\nc# := all#[n#%5]\nif c# == nil {\nc# = $new(n#)\nall#[n#%5] = c#\n}",
}

// calls are the ways to reach $use(C), which changes the object C. Each ends with an expression for the result.
var calls = []string{
	"in place: $use(c#)",
	"function: @top\nfunc touch#(c $T) int { return $use(c) }\n@body\ntouch#(c#)",
	"product: @top\nfunc scaled#(c $T, x float64) float64 { return x * float64($use(c)) }\n@body\nscaled#(c#, float64(n#)/7)",
	"product: @top\nfunc scaled#(c $T, x float64) float64 { return float64($use(c)) * x }\n@body\nx# := math.Sqrt(float64(n#))\nscaled#(c#, x#)",
	"recursion: @top\nfunc touch#(c $T, depth int) int {\nif depth > 0 {\nreturn touch#(c, depth-1)\n}\nreturn $use(c)\n}\n@body\ntouch#(c#, n#%3)",
	"deferred call: @top\nfunc touch#(c $T) (v int) {\ndefer func() { v = $use(c) }()\nreturn 0\n}\n@body\ntouch#(c#)",
	"iterator: @top\nfunc draws#(c $T) iter.Seq[int] {\nreturn func(yield func(int) bool) { _ = yield($use(c)) && yield($use(c)) }\n}\n@body\nslices.Max(slices.Collect(draws#(c#)))",
	"strings.Map: int(strings.Map(func(rune) rune { return 'a' + rune($use(c#)%26) }, \"ab\")[1])",
	"comparison: order# := []int{1, 2, 3}\n«sort.Slice(order#, func(i, j int) bool { return $use(c#)%2 == 0 })¦slices.SortFunc(order#, func(a, b int) int { return $use(c#)%3 - 1 })»\norder#[0]",
	"OnceValue: sync.OnceValue(func() int { return $use(c#) })()",
	"replacement: len(regexp.MustCompile(\"a\").ReplaceAllStringFunc(\"a\", func(string) string { return strconv.Itoa($use(c#)) }))",
	"Write method: @top\ntype via# struct{ c $T }\n\nfunc (v via#) Write(p []byte) (int, error) { return len(p) + 0*$use(v.c), nil }\n@body\n«fmt.Fprint(via#{c#}, n#)¦io.WriteString(via#{c#}, text#)¦io.Copy(via#{c#}, strings.NewReader(\"a\"))»\n$peek(c#)",
	"Is method: @top\ntype via# struct{ c $T }\n\nfunc (via#) Error() string { return \"\" }\n\nfunc (v via#) Is(error) bool { return $use(v.c)%2 == 0 }\n@body\nlen(strconv.FormatBool(errors.Is(«via#{c#}¦fmt.Errorf(\"%w\", via#{c#})», io.EOF)))",
	"decoding method: @top\ntype via# struct{ c $T }\n\nfunc (v via#) Unmarshal«JSON¦Text»([]byte) error {\n_ = $use(v.c)\nreturn nil\n}\n@body\njson.Unmarshal([]byte(`{\"V\":\"a\"}`), &struct{ V via# }{via#{c#}})\n$peek(c#)",
}

// Reflection finds these methods of via#, however deep in the value $W it is.
var (
	formatters = []string{
		"formatting method: «String¦Error»() string { return strconv.Itoa($use(v.c)) } ⇒ shown# := []byte(fmt.«Sprint(¦Sprintf(\"%v\", »$W))",
		"Format method: Format(f fmt.State, _ rune) { fmt.Fprint(f, $use(v.c)) } ⇒ shown# := fmt.Append(nil, $W)",
		"encoding method: Marshal«JSON¦Text»() ([]byte, error) { return strconv.AppendInt(nil, int64($use(v.c)), 10), nil } ⇒ shown#, _ := json.Marshal($W)",
		"encoding method: Marshal«JSON¦Text»() ([]byte, error) { return strconv.AppendInt(nil, int64($use(v.c)), 10), nil } ⇒ shown#, _ := json.MarshalIndent($W, \"\", \"\")",
	}
	// Each gives the receiver, and the value.
	wrappers = []string{
		"of the value: via# ⇒ via#{c#}",
		"of a field: via# ⇒ struct{ V via# }{via#{c#}}",
		"of a pointer in a map: *via# ⇒ map[string]*via#{\"k\": {c#}}",
		"of an interface: via# ⇒ []any{1, via#{c#}}",
		"of an addressable field: *via# ⇒ &struct{ V via# }{via#{c#}}",
		"of an addressable element: *via# ⇒ []via#{{c#}}",
	}
)

// detours give the object a second name, d#, by way of a library.
var detours = []string{
	"context: d# := context.WithValue(context.Background(), 1, c#).Value(1).($T)",
	"sync.Map: var table# sync.Map\ngot#, _ := table#.LoadOrStore(1, c#)\nd# := got#.($T)",
	"sync.Pool: d# := (&sync.Pool{New: func() any { return c# }}).Get().($T)",
	"atomic.Value: var box# atomic.Value\nbox#.Store(c#)\nd# := box#.Load().($T)",
	"list: d# := list.New().PushBack(c#).Value.($T)",
	"reflection: d# := reflect.ValueOf(c#).Interface().($T)",
	"slices: d# := «slices.MaxFunc([]$T{c#}, func(a, b $T) int { return 0 })¦slices.Concat([]$T{c#})[0]¦slices.Collect(maps.Values(map[int]$T{1: c#}))[0]»",
	"errors.As: @top\ntype carrier# struct{ c $T }\n\nfunc (carrier#) Error() string { return \"\" }\n@body\nvar got# carrier#\nerrors.As(errors.Join(carrier#{c#}), &got#)\nd# := got#.c",
	"slog.Value: d# := slog.AnyValue(c#).Any().($T)",
	// This one goes through a method of the script, and is never given to the library.
	"heap: @top\nvar next# $T\n\ntype queue# struct{ sort.IntSlice }\n\nfunc (*queue#) Push(any) {}\n\nfunc (*queue#) Pop() any { return next# }\n" +
		"@body\nnext# = c#\nd# := heap.«Pop(&queue#{[]int{1}})¦Remove(&queue#{[]int{1}}, 0)».($T)",
}

var operation = regexp.MustCompile(`\$(new|use|peek)\(([^()]*)\)`)

// effect changes an object that has state, by a way that hides the change, and observes the result.
func (p *plant) effect() {
	object := strings.Split(p.form(objects...), " ⇒ ")
	spell := func(text string) string {
		text = operation.ReplaceAllStringFunc(text, func(m string) string {
			words := operation.FindStringSubmatch(m)
			spelt := object[map[string]int{"new": 1, "use": 2, "peek": 3}[words[1]]]
			return strings.NewReplacer("$N", words[2], "$C", words[2]).Replace(spelt)
		})
		return strings.ReplaceAll(text, "$T", object[0])
	}
	if strings.Contains(object[1], "cell#") {
		p.add(cell)
	}
	p.add(spell(p.form(owners...)))

	var text, value string
	typ := "int"
	switch n := p.IntN(10); {
	case n < 4:
		call := p.form(calls...)
		last := strings.LastIndexByte(call, '\n') + 1
		if text, value = call[:last], call[last:]; strings.HasPrefix(value, "scaled#") {
			typ = "float64"
		}
	case n < 7:
		method, statement, _ := strings.Cut(p.form(formatters...), " ⇒ ")
		receiver, wrapped, _ := strings.Cut(p.form(wrappers...), " ⇒ ")
		if strings.Contains(statement, "fmt.") {
			receiver = "via#" // fmt takes no addresses, and would print the object's
		}
		text = "@top\ntype via# struct{ c $T }\n\nfunc (v " + receiver + ") " + method + "\n@body\n" + strings.Replace(statement, "$W", wrapped, 1)
		value = "int(crc32.ChecksumIEEE(shown#)%1000)"
	default:
		text, value = p.form(detours...)+"\n_ = $use(d#)", "$peek(c#)"
	}
	p.add(spell(text))
	p.body += p.observe(spell(value), typ)
}

// libraryVariable changes, now and then, something that a library reads or writes without being given it.
func (p *plant) libraryVariable() {
	const zone = `time.FixedZone("Z", 3600*(n#%12))`
	parts := strings.Split(p.form(
		"flag: @before\nvar level# int\nflag.CommandLine = flag.NewFlagSet(\"\", 0)\nflag.IntVar(&level#, \"l\", 1, \"\") ⇒ flag.Set(\"l\", strconv.Itoa(n#)) ⇒ level# * n#",
		"flag: @top\nvar level# int\n\nfunc init() { flag.IntVar(&level#, \"l#\", 1, \"\") } ⇒ flag.Set(\"l#\", strconv.Itoa(n#)) ⇒ level# * n#",
		"flag: @top\nvar level# = flag.Int(\"l#\", 1, \"\") ⇒ «flag.Set(\"l#\", ¦flag.Lookup(\"l#\").Value.Set(»strconv.Itoa(n#)) ⇒ *level# * n#",
		"flag set: @before\nflags# := flag.NewFlagSet(\"\", 0)\nlevel# := flags#.Int(\"l\", 1, \"\") ⇒ flags#.Parse([]string{\"-l\", strconv.Itoa(n#)}) ⇒ *level# * n#",
		"time.Local:  ⇒ time.Local = "+zone+" ⇒ time.Unix(int64(n#), 0).Hour()",
		// Local is read from the system at its first use, which would undo the change.
		"through time.Local: @before\ntime.Now().Zone() ⇒ *time.Local = *"+zone+" ⇒ time.Unix(int64(n#), 0).Hour()",
		"through time.Local: @before\nzone# := time.Now().Location()\ntime.Now().Zone() ⇒ *zone# = *"+zone+" ⇒ time.Unix(int64(n#), 0).Hour()",
		`environment:  ⇒ os.Setenv("LEVEL#", strconv.Itoa(n#%150)) ⇒ len(«os.Getenv("LEVEL#")¦os.ExpandEnv("$LEVEL#")») * n#`,
		`log's prefix:  ⇒ log.SetPrefix(strconv.Itoa(n#%150)) ⇒ len(log.Prefix()) * n#`,
		`file:  ⇒ os.WriteFile("level#", make([]byte, n#), 0o666) ⇒ func() int { data, _ := os.ReadFile("level#"); return len(data) }()`,
		`unicode's table:  ⇒ unicode.Scripts["Mine"] = []*unicode.RangeTable{unicode.Latin, unicode.Greek}[n#%2] ⇒ len(cmp.Or(unicode.Scripts["Mine"], unicode.Han).R16) * n#`,
	), " ⇒ ")
	p.add(parts[0])
	p.body += p.sometimes(parts[1])
	p.body += p.observe(parts[2], "int")
}

// goroutine shares memory with the loop. It has no race, and no choice of order that shows.
func (p *plant) goroutine() {
	start := p.form(
		"go statement: go work#()",
		"WaitGroup.Go: new(sync.WaitGroup).Go(work#)",
		"time.AfterFunc: time.AfterFunc(0, work#)",
		"context.AfterFunc: ended#, cancel# := context.WithCancel(context.Background())\ncancel#()\ncontext.AfterFunc(ended#, work#)",
	)
	p.add(p.form(`in turns:
		@before
		table#, ask#, done# := make([]int, 7), make(chan int), make(chan bool)
		work# := func() {
			for n := range ask# {
				table#[n%7]++
				done# <- true
			}
		}
		`+start+`
		@body
		if n#%11 == 0 {
			ask# <- n#
			<-done#
		}
		weight# := table#[n#%7] * n#`, `under a lock:
		@before
		var lock# sync.Mutex
		counts#, done# := map[int]int{}, make(chan bool)
		work# := func() {
			for i := range 20000 {
				lock#.Lock()
				counts#[i%7]++
				lock#.Unlock()
			}
			close(done#)
		}
		`+start+`
		@body
		lock#.Lock()
		counts#[n#%7]++
		lock#.Unlock()
		weight# := n#
		@after
		<-done#
		fmt.Println(counts#)`))
	p.body += p.observe("weight#", "int")
}

// logger reports some rows, with the file and line of a call.
func (p *plant) logger() {
	declarations, call, _ := strings.Cut(p.form(
		"standard:  ⇒ log.«Println¦Print»(text#, n#)",
		"own: @top\nvar logger# = log.New(os.Std«err¦out», \"\", log.Lshortfile) ⇒ logger#.Printf(\"%q %d\", text#, n#)",
		"in a helper: @top\nfunc note#(s string) { log.Print(s) } ⇒ note#(text#)",
		"of a helper's caller: @top\nfunc note#(s string) { log.«¦Default().»Output(2, s) } ⇒ note#(text#)",
		"of a helper's caller: @top\nfunc note#(s string, n int) { log.Output(«2¦3», fmt.Sprint(s, n)) }\n\nfunc outer#(s string, n int) { note#(s, n) } ⇒ outer#(text#, n#)",
		"slog:  ⇒ slog.«Info¦Warn»(text#, \"n\", n#)",
	), " ⇒ ")
	p.add(declarations + "\n@before\nlog.SetFlags(log.Lshortfile)")
	p.body += p.sometimes(call)
	p.follow(50, brokenLines)
}

// exit leaves the loop, the function or the program part-way, and shows how far the loop had come.
func (p *plant) exit() {
	p.add("@top\nvar rows# int\n@body\nrows#++\n@after\nfmt.Println(rows#)")
	way := p.form(
		"break: break",
		"os.Exit: fmt.Println(rows#)\nos.Exit(4)",
		"log.Fatal: log.Fatal(rows#, text#)",
		"panic: panic(«text#¦fmt.Errorf(\"%d %s\", rows#, text#)»)",
		"panic with a method: panic(stop#{})",
		"panic with a method: «panic(&stop#{})¦log.Panic(stop#{})»",
		"fault: _ = make([]int, n#%3)[rows#+3]",
	)
	if strings.Contains(way, "stop#") {
		p.add("@top\ntype stop# struct{}\n\nfunc (stop#) «Error¦String»() string { return strconv.Itoa(rows#) }")
	}
	p.body += p.sometimes(way)
}
