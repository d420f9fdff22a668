package check_test

import (
	"go/token"
	"slices"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/expand/check"
	"github.com/makeparallel/makeparallel/expand/normalise"
	"github.com/makeparallel/makeparallel/expand/partition"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
)

// The oracle's tests show that good stages pass, since they fail on any internal error. These damage good stages.

const prelude = `package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"
)

type reading struct {
	name string
	n    int
}

func jitter(r *rand.Rand, v float64) float64 { return v * r.Float64() }

func parse(text string) (int, bool) {
	n, err := strconv.Atoi(text)
	if err != nil {
		log.Print(err)
		return 0, false
	}
	return n, true
}

func scan(in *bufio.Scanner, xs, ys []int) string {
	total, count, last, p := 0.0, 0, "", new(reading)
	sums, hot, stats := map[string]float64{}, map[*reading]float64{}, map[string]*reading{}
	var names []string
	sizes := map[string]int{}
	var zone *time.Location
	LOOP
	fmt.Println(total, count, last, p, sums, hot, stats, names, sizes, zone, strings.ToUpper(""), json.Valid(nil))
	return ""
}

func main() {
	xs := make([]int, len(os.Args))
	fmt.Println(scan(bufio.NewScanner(os.Stdin), xs, xs[1:]))
}
`

// lines returns a loop over lines with the given body, which has a name and a number v from each.
func lines(body string) string {
	return `for in.Scan() {
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		_, _ = name, v
		` + body + "\n}"
}

const (
	keyedPointer = "s := stats[name]; if s == nil { s = new(reading); stats[name] = s }; s.n++"
	firstSeen    = "if _, ok := sums[name]; !ok { names = append(names, name) }; sums[name] += v"
	sliceAsSet   = "found := false; for _, have := range names { if have == name { found = true; break } }; if !found { names = append(names, name) }"
)

var damages = []struct {
	name, loop string
	damage     func(d damager)
	want       string
}{
	{"effect dropped", lines("total += v; p.n *= 3"), func(d damager) { d.remove("(*p).n = ") }, "is lost"},
	{"fold dropped", lines("count++; sums[name] += v"), func(d damager) { d.remove("row fold") }, "is lost"},
	{"entry dropped", lines("sums[name] += v"), func(d damager) { d.remove("row add") }, "is lost"},
	{"branch dropped", lines("total += v; if total > 9 { fmt.Println(total) }"), func(d damager) { d.remove("if ") }, "is lost"},
	{"slot's flag dropped", lines("sums[name] += v"), func(d damager) { d.remove("hasSums = ") }, "without the other"},
	{"reject dropped", lines("if v < 0 { log.Fatal(v) }; count++"), func(d damager) { d.remove("row reject") }, "is lost"},
	{"skip dropped", lines("if v < 0 { continue }; count++"), func(d damager) { d.remove("break") }, "that the turn skips it for"},
	{"branches swapped", lines("if v < 0 { count++ }"), func(d damager) {
		s := d.find("if ")
		s.Body, s.Else = s.Else, s.Body
	}, "is skipped for some rows"},
	{"effect taken out of its inner loop", lines("for range 3 { total *= 2 }"), func(d damager) {
		s := d.find("range")
		d.replace(s, s.Body...)
	}, "inner loop"},

	{"effect doubled", lines("total += v; fmt.Println(total)"), func(d damager) { d.double("Println") }, "done twice"},
	{"fold doubled", lines("count++"), func(d damager) { d.double("row fold") }, "done twice"},
	{"entry doubled", lines("sums[name] += v"), func(d damager) { d.double("row add") }, "done twice"},
	{"helper run twice", lines("total += jitter(rand.New(rand.NewPCG(1, uint64(v))), v)"), func(d damager) {
		call := d.find("main.jitter").Shallow()
		call.Dst, call.Args = []*ir.Var{{Typ: call.Dst[0].Typ}}, []ir.Value{d.find("rand.New(").Dst[0], d.find("ParseFloat").Dst[0]}
		d.Prepare.Body = append(d.Prepare.Body, call)
	}, "done twice"},
	{"effect made up", lines("total += v; fmt.Println(total)"), func(d damager) { d.double("Println").Origin = nil }, "not something that the turn does"},

	{"outputs reordered", lines("total += v; fmt.Print(total); log.Print(total)"), func(d damager) { d.swap("fmt.Print", "log.Print") }, "overtaken"},
	{"read moved past a write", lines("count = count*3 + p.n; p.n = count"), func(d damager) { d.swap("= (*p).n", "(*p).n = ") }, "overtaken"},
	{"row's memory changed before its commit", lines("r := &reading{n: int(v)}; fmt.Print(total, r); total++; r.n = 7"),
		func(d damager) { d.prepare(").n = 7").Place.Root = d.find("= new").Dst[0] }, "overtaken"},
	{"row's memory changed whatever state says", lines("r := &reading{n: int(v)}; if count > 5 { r.n = 7 }; count += r.n"),
		func(d damager) { d.prepare(").n = 7").Place.Root = d.find("= new").Dst[0] }, "is prepared for rows"},

	{"store prepared", lines("total += v; p.n = 7"), func(d damager) { d.prepare("(*p).n = ") }, "writes what is not its own"},
	{"assignment prepared", lines("total += v; count = count*3 + 1"), func(d damager) { d.prepare("count = t") }, "writes what is not its own"},
	{"output prepared", lines("total += v; log.Print()"), func(d damager) { d.prepare("log.Print") }, "acts outside its row"},
	{"store in open", lines("total += v; p.n = 7"), func(d damager) { d.Open = append(d.Open, d.remove("(*p).n = ")) }, "writes what is not its own"},
	{"load of state prepared", lines("p.n *= int(v)"), func(d damager) { d.prepare("= (*p).n") }, "reads what"},
	{"variable of state prepared", lines("count *= 3"), func(d damager) { d.prepare("count * 3") }, "uses what"},
	{"declined row's change forgotten", lines("n, ok := parse(cell); if !ok { p.n++; continue }; count += n * p.n"),
		func(d damager) { d.prepare("= (*p).n") }, "reads what"},

	{"pieces share memory", lines("total += v; p.n *= 3; count += int(v)"), func(d damager) {
		d.move("(*p).n = ", d.piece(stage.Reduce).Commit)
	}, "is no fold"},
	{"pieces share a variable", lines("total += v; sums[name] += v"), func(d damager) {
		d.find("+ t").Args[1] = d.find("total = ").Dst[0]
	}, "side by side"},
	{"pieces share an element", "for i := range xs { xs[i] = i; total += float64(len(ys)) }", func(d damager) {
		load := d.find("xs[").Derive(ir.Load, &ir.Var{Typ: ir.Int(0).Typ})
		load.Place = &ir.Place{Kind: ir.Elem, Root: d.find("xs[").Place.Root, Index: ir.Int(0), Typ: ir.Int(0).Typ}
		commit := d.piece(stage.Ordered).Commit
		commit.Body = append(commit.Body, load)
	}, "side by side"},
	{"ordered piece scattered", lines("p.n *= 3"), func(d damager) { d.Pieces[0].Kind = stage.Scatter }, "own element"},
	{"another row's element", "for i := range xs { xs[i] = i }", func(d damager) { d.find("xs[").Place.Index = ir.Int(0) }, "own element"},
	{"test for overlap dropped", "for i := range xs { xs[i] = ys[i/2] }", func(d damager) { d.Iteration.Disjoint = nil }, "reads what"},
	{"keys share older memory", lines(keyedPointer + "; p.name = cell"), func(d damager) {
		made := d.find("= new")
		made.Op, made.Args[0] = ir.Copy, d.find("(*p).name").Place.Root
	}, "not made for its key"},
	{"key reads another's entry", lines("sums[name] += v"), func(d damager) {
		size := d.find("+ t").Derive(ir.Builtin, &ir.Var{Typ: ir.Int(0).Typ}, d.Pieces[0].Tables[0].Map)
		size.Name, d.Pieces[0].Commit.Body = "len", append(d.Pieces[0].Commit.Body, size)
	}, "other than through its slot"},
	{"wrong operation reduced", lines("count += int(v)"), func(d damager) { d.Pieces[0].Reductions[0].Tok = token.XOR }, "not its own"},
	{"tally by another operation", lines("xs[len(name)] += 2"), func(d damager) { d.find("row fold").Tok = token.SUB }, "not its own"},
	{"sieve keeps the worse", lines("if v > total { total, last = v, name }"), func(d damager) { d.Pieces[0].Sieve.Keeps = token.LSS }, "may be skipped"},
	{"sieve drops ties that act", lines("if v >= total { total, last = v, name }"), func(d damager) { d.Pieces[0].Sieve.Keeps = token.GTR }, "that is dropped"},
	{"sieve lets a NaN act", lines("if v > total { total = v }"), func(d damager) { d.find("> total").Tok = token.NEQ }, "that is dropped"},
	{"set grows by another value", lines(sliceAsSet), func(d damager) { d.find("append(").Args[1] = ir.Zero(d.Pieces[0].Key.Type()) }, "is not appended"},
	{"set searched for a difference", lines(sliceAsSet), func(d damager) { d.find("have ==").Tok = token.NEQ }, "searches nothing"},
	{"sieve keeps only the last record", lines("if v > total { total = v }"), func(d damager) { d.Pieces[0].Sieve.Rank = nil }, "may be skipped"},
	{"another key is numbered", lines("if _, ok := sizes[name]; !ok { sizes[name] = len(sizes) }"), func(d damager) {
		d.find("update ").Args[1] = ir.Zero(d.Pieces[0].Key.Type())
	}, "other than by adding the key"},
	{"repeats dropped from a table", lines(firstSeen), func(d damager) { d.Pieces[0].Once = true }, "is not all tail"},
	{"tail gives back to its keys", lines(firstSeen), func(d damager) {
		size := d.find("+ t").Derive(ir.Builtin, &ir.Var{Typ: ir.Int(0).Typ}, d.find("names = ").Dst[0])
		size.Name, d.Pieces[0].Commit.Body = "len", append(d.Pieces[0].Commit.Body, size)
	}, "side by side"},
	{"tail kept by its keys", lines(firstSeen), func(d damager) { d.move("names = ", d.Pieces[0].Commit) }, "for some rows"},
	{"relay gives back to its keys", lines("sums[name]++; sizes[cell] += int(sums[name])"), func(d damager) {
		d.find("+ 1").Args[1] = d.find("+ t").Dst[0]
	}, "side by side"},
	{"counter has another step", lines("count++; sizes[name] = count"), func(d damager) { d.Counter.Step = 2 }, "another step"},
	{"number asked for too late", lines("count++; if !(sums[name] > 0) { xs = append(xs, count) }; sums[name] += v"), func(d damager) {
		asks := d.find("row number").Shallow()
		asks.Dst, asks.Args = []*ir.Var{{Typ: asks.Dst[0].Typ}}, []ir.Value{ir.Int(0)}
		d.piece(stage.Tail).Commit.Body = append(d.piece(stage.Tail).Commit.Body, asks)
	}, "is not known"},
	{"two keys share a register", lines("sums[name] += v; sums[cell] -= v"), func(d damager) { d.find("- t").Args[0] = d.find("+ t").Dst[0] }, "for another entry"},
	{"unknown kind of piece", lines("count++"), func(d damager) { d.Pieces[0].Kind = -1 }, "nothing says"},

	{"view assigned", lines("last = name"), damager.unclone, "keeps a view"},
	{"view stored", lines("p.name = name"), damager.unclone, "keeps a view"},
	{"view appended", lines("names = append(names, name)"), damager.unclone, "keeps a view"},
	{"view in a tail", lines(firstSeen), damager.unclone, "keeps a view"},
	{"view returned", lines("if total += v; total > 9 { return name }"), damager.unclone, "keeps a view"},
	{"view in a key's memory", lines(keyedPointer + "; s.name = cell"), damager.unclone, "keeps a view"},
	{"view behind a pointer key", lines("if v > 45 { hot[&reading{name: name}] = v }"), damager.unclone, "keeps a view"},
	{"view of a cell", lines(`last = strings.TrimSpace(strings.Split(cell, ",")[1])`), damager.unclone, "keeps a view"},
	{"view from a decoder", lines("var e struct{ S string }; json.Unmarshal([]byte(cell), &e); last = e.S"), damager.unclone, "keeps a view"},
	{"view kept by a library", lines("zone = time.FixedZone(name, 0)"), damager.unclone, "keeps a view"},
}

func TestDamageIsFound(t *testing.T) {
	for _, c := range damages {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			st := stageOf(t, c.loop)
			if refusal := check.Stage(st); refusal != nil {
				t.Fatalf("before the damage: %s", refusal.Reason)
			}
			d := damager{st, t}
			c.damage(d)
			if refusal := check.Stage(st); refusal == nil || !refusal.Fault || !strings.Contains(refusal.Reason, c.want) {
				t.Errorf("got %+v, want an internal error with %q, for\n%s", refusal, c.want, d.print())
			}
		})
	}
}

// stageOf returns the stage of a loop, which is put in the prelude.
func stageOf(t *testing.T, loop string) *stage.Stage {
	facts, err := analysis.Analyze(scripttest.Load(t, strings.Replace(prelude, "LOOP", loop, 1)), analysis.Options{})
	if err != nil {
		t.Fatal(err)
	}
	outer := normalise.Loops(facts, false, nil, nil).Loops[0]
	if outer.Refusal != nil {
		t.Fatal(outer.Refusal.Reason)
	}
	return partition.Expand(outer.Iteration)
}

// A damager changes a stage. It finds statements by a part of their printed form.
type damager struct {
	*stage.Stage
	t *testing.T
}

func (d damager) blocks() []*ir.Stmt {
	blocks := []*ir.Stmt{d.Prepare}
	for _, p := range d.Pieces {
		blocks = append(blocks, p.Commit)
	}
	return blocks
}

func (d damager) print() string { return ir.Print(slices.Concat(d.Open, d.blocks())) }

func (d damager) find(text string) *ir.Stmt {
	for s := range ir.All(slices.Concat(d.Open, d.blocks())) {
		if strings.Contains(s.String(), text) {
			return s
		}
	}
	d.t.Fatalf("no statement has %q in\n%s", text, d.print())
	return nil
}

func (d damager) piece(kind stage.Kind) *stage.Piece {
	return d.Pieces[slices.IndexFunc(d.Pieces, func(p *stage.Piece) bool { return p.Kind == kind })]
}

func (d damager) replace(s *ir.Stmt, with ...*ir.Stmt) {
	ir.Rewrite(d.blocks(), func(t *ir.Stmt) []*ir.Stmt {
		if t == s {
			return with
		}
		return []*ir.Stmt{t}
	})
}

func (d damager) remove(text string) *ir.Stmt {
	s := d.find(text)
	d.replace(s)
	return s
}

// double returns the second copy.
func (d damager) double(text string) *ir.Stmt {
	s := d.find(text)
	twin := s.Shallow()
	d.replace(s, s, twin)
	return twin
}

func (d damager) swap(first, second string) {
	s, t := d.find(first), d.find(second)
	*s, *t = *t, *s
}

// move puts a statement at the end of a block.
func (d damager) move(text string, block *ir.Stmt) *ir.Stmt {
	s := d.remove(text)
	block.Body = append(block.Body, s)
	return s
}

func (d damager) prepare(text string) *ir.Stmt { return d.move(text, d.Prepare) }

func (d damager) unclone() {
	s := d.find("clone(")
	s.Op, s.Name = ir.Copy, ""
}
