package stage

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// These tests run one script twice, with and without a stage, over random rows
// and a source that misbehaves in every way that its contract allows.

type kind uint8

const (
	plain    kind = iota
	skipped       // adds nothing
	declined      // after it has added its entries
	panics        // likewise
	odd           // declined by the cursor
	slow          // outlasts the patience
	large         // holds more than a chunk should
	greedy        // declined, and the script then reads more rows
	endless       // prepare never ends, though the script does
)

type record struct {
	kind  kind
	key   string
	value float64
	items int
}

func randomRecords(r *rand.Rand, n int, trouble float64) []record {
	records := make([]record, n)
	keys := 1 + r.IntN(50)
	for i := range records {
		records[i] = record{key: "k" + strconv.Itoa(r.IntN(keys)), value: r.NormFloat64() * 1e9, items: r.IntN(4)}
		if r.Float64() < trouble {
			records[i].kind = kind(1 + r.IntN(int(greedy)))
		}
	}
	return records
}

// state is all that the model script can change.
type state struct {
	Sums    map[string]float64
	Order   []int
	Out     []float64
	Printed []string
	Seen    []float64 // what each troublesome row saw of the rest
	At      int
}

type script struct {
	state
	tape    *tape
	leaveAt int // negative for never; otherwise only Printed is kept
	ordered bool
	slow    int // rows that the script's own loop ran

	run       *Run
	preparing atomic.Int32
	sums      Keyed[string, float64, sumSlot]
	order     Reduce[int, intList]
	out       Scatter[placed]
	printed   Ordered[printedRow]
	items     Arena[int]
}

type sumSlot struct{ sum float64 }

type intList struct{ list []int }

func (l *intList) Reset() { l.list = l.list[:0] }

type placed struct {
	at    int
	value float64
}

type printedRow struct {
	at    int
	text  []byte
	items []int
}

func newScript(t *tape, ordered bool, leaveAt int) *script {
	return &script{tape: t, ordered: ordered || leaveAt >= 0, leaveAt: leaveAt,
		state: state{Sums: map[string]float64{}, Out: make([]float64, len(t.records))}}
}

func (s *script) start(loop Loop) *script {
	s.sums.Init(func(rows []Entry[string, float64], slots *Slots[string, sumSlot]) {
		for _, row := range rows {
			slot, fresh := slots.Find(row.Hash, row.Key)
			if fresh {
				slot.sum = s.Sums[row.Key]
			}
			slot.sum += row.Value
		}
	}, func(key string, slot *sumSlot) { s.Sums[key] = slot.sum }, strings.Clone)
	var growth Growth[int]
	s.order.Init(func(rows []int, p *intList) { p.list = append(p.list, rows...) },
		func(p *intList) { s.Order = growth.Extend(s.run, s.Order, p.list) })
	s.out.Init(func(rows []placed) {
		for _, row := range rows {
			s.Out[row.at] += row.value
		}
	})
	pieces := []Piece{&s.items}
	if s.ordered {
		pieces = append(pieces, &s.printed)
	}
	if s.leaveAt < 0 {
		pieces = append(pieces, &s.sums, &s.order, &s.out)
	}
	s.run = Start(loop, func() Source[tapeCursor] { return s.tape }, s.prepare, pieces...)
	return s
}

func (s *script) prepare(rows *tapeCursor, out *Batch) {
	s.preparing.Add(1)
	defer s.preparing.Add(-1)
	for rows.Next() {
		r, at := rows.records[rows.row], rows.lo+rows.row
		for r.kind == endless {
			out.Poll()
		}
		if r.kind == skipped {
			continue
		}
		if r.kind == slow {
			modelLead.Add(int64(10 * basePatience))
			for range maxPolls + 1 {
				out.Poll()
			}
		}
		if r.kind == large {
			out.Hold(r.items, 3<<20)
		}
		out.Poll()
		if s.ordered {
			row := s.printed.In(out).Add(rows.row)
			row.at, row.text = at, out.Keep(fmt.Appendf(out.Buffer(), "%s %d", r.key, at))
			for i := range r.items {
				*Push(out, &s.items, &row.items) = at + i
			}
		}
		if s.leaveAt < 0 {
			key := view(rows.keys[rows.row])
			for range r.items {
				*s.sums.In(out).Add(rows.row, HashString(0, key), key) = r.value
			}
			*s.order.In(out).Add(rows.row) = at
			*s.out.In(out).Add(rows.row) = placed{at, r.value}
		}
		switch r.kind {
		case declined, greedy:
			out.Decline()
		case panics:
			panic("bad row")
		}
	}
}

// loop has the shape of generated code. Without a run it is the serial script.
func (s *script) loop(between func()) {
	defer func() { s.At = s.tape.at }()
	for {
		if s.run.Ready() {
			if !s.ordered {
				s.run.Commit()
			}
			for s.ordered {
				row := s.printed.Next()
				if row == nil {
					break
				}
				s.Printed = append(s.Printed, fmt.Sprint(string(row.text), row.items))
				if s.leaveAt >= 0 && row.at >= s.leaveAt {
					s.run.Leave()
					return
				}
			}
			between()
		}
		if s.tape.at >= len(s.tape.records) || !s.body() {
			return
		}
	}
}

func (s *script) body() bool {
	r, at := s.tape.records[s.tape.at], s.tape.at
	s.tape.at++
	s.slow++
	if r.kind == skipped {
		return true
	}
	if s.ordered {
		var items []int
		for i := range r.items {
			items = append(items, at+i)
		}
		s.Printed = append(s.Printed, fmt.Sprint(fmt.Sprintf("%s %d", r.key, at), items))
	}
	if s.leaveAt < 0 {
		for range r.items {
			s.Sums[r.key] += r.value
		}
		s.Order = append(s.Order, at)
		s.Out[at] += r.value
	} else if at >= s.leaveAt {
		return false
	}
	if r.kind != plain && r.kind != slow && r.kind != large {
		s.Seen = append(s.Seen, s.Sums[r.key], float64(len(s.Order)), s.Out[at/2], s.Out[len(s.Out)-1])
		delete(s.Sums, "k0")
	}
	if r.kind == greedy {
		s.tape.at = min(s.tape.at+r.items*r.items, len(s.tape.records))
	}
	return true
}

func (s *script) check(t *testing.T) {
	t.Helper()
	want := newScript(&tape{records: s.tape.records}, s.ordered, s.leaveAt)
	want.loop(nil)
	if !reflect.DeepEqual(s.state, want.state) {
		t.Fatalf("the stage gives\n%.2000s\nand the script\n%.2000s", fmt.Sprint(s.state), fmt.Sprint(want.state))
	}
}

func with(t *testing.T, change func(*settings.Settings)) {
	t.Cleanup(settings.Override(func(s *settings.Settings) {
		s.Chunk, s.DeclineRate, s.Progress = 0, 0, false
		change(s)
		s.Cores = min(s.Workers, 2)
	}))
}

var loops atomic.Int64

// freshName is a loop's name with no history.
func freshName() string { return fmt.Sprint("loop", loops.Add(1)) }

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// modelLead is how far the model's clock is ahead of the real one.
var modelLead atomic.Int64

func TestSameAsSerial(t *testing.T) {
	names := []string{freshName(), freshName(), freshName()}
	for _, name := range names {
		historyOf(name).now = func() time.Duration { return stats.Now() + time.Duration(modelLead.Load()) }
	}
	for seed := range uint64(400) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 1))
			chunk := pick(r, 0, 1, 2, 3, 7, 64, 300, 1<<20)
			with(t, func(s *settings.Settings) {
				s.Workers, s.Chunk, s.Static = pick(r, 1, 2, 3, 8, 64), chunk, r.IntN(4) == 0
				s.DeclineSeed, s.DeclineRate = seed, pick(r, 0, 0, 0, 0.02, 0.5)
				s.Memory = pick[int64](r, 1, 1<<16, 1<<30, 1<<30)
			})
			n := r.IntN(400)
			if chunk == 0 {
				n *= 10
			}
			input := &tape{records: randomRecords(r, n, pick(r, 0, 0.01, 0.1, 0.9)), faults: pick(r, nil, r)}
			loop := Loop{Name: names[seed%3], Isolated: r.IntN(2) == 0, Unbounded: r.IntN(3) == 0}
			s := newScript(input, r.IntN(2) == 0, pick(r, -1, -1, r.IntN(n+1))).start(loop)
			quiet := func() {
				if s.preparing.Load() != 0 {
					t.Fatal("prepare runs beside the script")
				}
			}
			s.loop(func() {
				if !loop.Isolated || loop.Unbounded {
					quiet()
				}
			})
			if s.run.Leave(); !loop.Isolated || loop.Unbounded {
				quiet()
			}
			s.check(t)
		})
	}
}

func TestCleanRowsAllTakeTheFastPath(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Workers, s.Chunk = 4, 16 })
	records := randomRecords(rand.New(rand.NewPCG(1, 1)), 1000, 0)
	records[300].kind, records[301].kind, records[999].kind = panics, odd, declined
	s := newScript(&tape{records: records}, true, -1).start(Loop{Name: freshName()})
	s.loop(func() {})
	s.check(t)
	if s.slow != 3 || s.tape.live != 0 {
		t.Errorf("the script ran %d rows, want 3; %d chunks were not released", s.slow, s.tape.live)
	}
}

func TestTinyInputStaysInTheScript(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Workers = 2 })
	s := newScript(&tape{records: make([]record, 1)}, true, -1).start(Loop{Name: freshName()})
	s.loop(func() {})
	if s.tape.claims != 0 || s.slow != 1 {
		t.Errorf("%d chunks claimed and %d rows run by the script", s.tape.claims, s.slow)
	}
}

// A stuckTape's second chunk is a read that does not return.
type stuckTape struct {
	*tape
	stuck, release chan struct{}
}

type stuckChunk struct {
	source.Chunk[tapeCursor]
	tape stuckTape
}

func (t stuckTape) Claim(size int, wake func()) (source.Chunk[tapeCursor], source.Status) {
	c, status := t.tape.Claim(size, wake)
	if t.claims == 2 && c != nil {
		c = stuckChunk{c, t}
	}
	return c, status
}

func (c stuckChunk) Load(d *source.Declines) *tapeCursor {
	close(c.tape.stuck)
	<-c.tape.release
	return c.Chunk.Load(d)
}

func TestLeaveDoesNotWaitForARead(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Workers, s.Chunk = 2, 1 })
	input := stuckTape{&tape{records: make([]record, 2)}, make(chan struct{}), make(chan struct{})}
	defer close(input.release)
	var rows Ordered[int]
	// Being unbounded keeps the script's own goroutine out of the second chunk.
	run := Start(Loop{Name: freshName(), Unbounded: true}, func() Source[tapeCursor] { return input },
		func(c *tapeCursor, out *Batch) {
			for c.Next() {
				rows.In(out).Add(c.row)
			}
		}, &rows)
	if !run.Ready() || rows.Next() == nil {
		t.Fatal("no first row")
	}
	select {
	case <-input.stuck:
	case <-time.After(time.Minute):
		t.Fatal("no worker read ahead")
	}
	run.Leave()
	if input.at != 1 || run.Ready() {
		t.Errorf("after Leave the reader is at %d, and Ready is %v", input.at, run.Ready())
	}
}
