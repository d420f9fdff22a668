package stage

import (
	"errors"
	"sync"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A Guest is a stage or a source, as the ranks other than 0 run it.
type Guest = ranks.Guest

// A Traveller is a stage whose prepare may run on other ranks.
type Traveller interface {
	// Fixed returns the stage's name among the program's guests, and pointers to
	// all that prepare and the reducers read: fields, and package-level variables.
	Fixed() (name string, values []any)
}

// Travel lets other ranks, if there are any, prepare chunks. It must come before the first commit.
func (r *Run) Travel(t Traveller) {
	if ranks.Job != nil {
		r.traveller = t
		r.follow(t)
	}
}

// Host is [Start] for the other ranks. The stage is new, and only its pieces are initialised.
func Host[C any](t Traveller, loop Loop, prepare func(rows *C, out *Batch), pieces ...Piece) *Guest {
	g := new(Guest)
	g.Name, g.Values = t.Fixed()
	g.Open = func(setup *wire.Reader, v *ranks.Visit) func(*ranks.Task) bool {
		// Of an engine, a work needs only these to prepare.
		e := &engine{loop: loop, settings: settings.Get(), pace: &pace{history: historyOf(g.Name)}}
		e.horizon.Store(noHorizon)
		lanes := setup.Int()
		for slot, p := range pieces {
			e.committers = append(e.committers, p.Attach(source.Setup{Slot: slot, Lanes: lanes, Spare: new(reuse.Pool)}))
		}
		e.eachEnvoy(func(c source.Envoy) { c.Accept(setup) })
		v.Eager = loop.Unbounded
		heap.Relax()
		feed, shared := &typedFeed[C]{prepare: prepare}, sharersAmong(g.Values)
		return func(t *ranks.Task) bool {
			w := &work{engine: e, task: t, serial: t.In.Int(), full: 4 * tripScale * chunkMemory}
			wire.Get(t.In, &w.sure)
			e.slowest.Store(int64(t.In.Int()))
			e.eachRoamer(func(c roamer) {
				var away bool
				wire.Get(t.In, &away)
				c.where().Store(away)
			})
			visitor := any(new(C)).(source.Arriving[C]).Arrive(v, t)
			if c, ok := any(visitor).(*indexChunk); ok && !c.borrow(shared, t) {
				return false
			}
			w.chunk = &typedChunk[C]{Chunk: visitor, feed: feed}
			defer w.release()
			heap.Throttle()
			if w.load(); !w.prepare() {
				return false
			}
			w.pack(t.Out)
			visitor.Report(t.Out)
			return true
		}
	}
	return g
}

// An outcome is what preparing a chunk showed, besides its parts.
type outcome struct {
	rows, limit int
	last        bool
	cost        time.Duration
	declined    []int
	segments    []source.Segment
}

func (w *work) pack(out *wire.Writer) {
	wire.Put(out, &outcome{w.rows, w.limit, w.limit < w.rows, w.cost, w.declined.Rows, w.store.segments})
	for _, part := range w.store.parts {
		part.(source.Parcel).Pack(out, w.store.segments)
	}
}

// unpack leaves w as prepare would have.
func (w *work) unpack(in *wire.Reader) {
	var o outcome
	w.held = len(in.Data)
	wire.Get(in, &o)
	w.openStore()
	w.rows, w.limit, w.cost, w.declined.Rows, w.store.segments = o.rows, o.limit, o.cost, o.declined, o.segments
	w.last = o.last
	for _, part := range w.store.parts {
		part.(source.Parcel).Unpack(in, o.segments)
	}
}

// Sentinel, called when a guest is made, gives a rank that runs no initialisers its own
// errors.New(text) for a variable. Between ranks, that error then stands for the script's.
func Sentinel(variable *error, text string) {
	if wire.AddSentinel(variable); *variable == nil {
		*variable = errors.New(text)
	}
}

// A LocalZone, among the fixed values, makes a rank refuse the stage unless its
// local time is rank 0's.
type LocalZone struct{ _ byte }

var firstLocal = time.Local

// Pack is called by the stage.
func (*LocalZone) Pack(w *wire.Writer) {
	if time.Local != firstLocal {
		wire.Refuse("the script has changed time.Local")
	}
	w.Int(zoneSum())
}

// Unpack is called by the stage.
func (*LocalZone) Unpack(r *wire.Reader) {
	if r.Int() != zoneSum() {
		wire.Refuse("its local time zone is another; set TZ for all ranks")
	}
}

var zoneSum = sync.OnceValue(func() int { return ranks.ZoneSum(time.Local) })
