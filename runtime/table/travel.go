package table

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/makeparallel/makeparallel/runtime/chunk"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
	"github.com/makeparallel/makeparallel/runtime/stage"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A stretch is the parts of one file that one worker, on any rank, reads in turn.
type stretch struct {
	file, first, end int // end is 0 for all that remain
	id               ranks.FileID
}

// A haul is what a stretch held. Its rows stay in bales, on the rank that read them.
type haul struct {
	ok       bool // if not, rank 0 reads the stretch again, for the message
	extent   part.Extent
	keys     []sighting // with lines from the start of the stretch
	ending   ending     // likewise
	mentions []mention  // all that its rank has so far
	bales    []bale
}

type bale struct {
	ref  ranks.Ref
	rows int
}

const (
	stretchParts = 16
	// leastShared is the size of the files that repays the delay of messages.
	leastShared = 1 << 20
)

func (s *Source[T]) guestName() string { return "source " + s.Variable }

// Guest returns the source as the ranks other than 0 read it.
func (s *Source[T]) Guest() *stage.Guest {
	return &stage.Guest{Name: s.guestName(), Open: func(setup *wire.Reader, _ *ranks.Visit) func(*ranks.Task) bool {
		var paths []string
		var places map[string]string
		var zones string
		wire.Get(setup, &paths)
		wire.Get(setup, &places)
		wire.Get(setup, &zones)
		r := s.newReading(places, false)
		err := r.plan(paths)
		if err != nil {
			wire.Refuse("%v", err)
		} else if r.zoneSummary() != zones {
			wire.Refuse("its time zone database is another")
		}
		r.want.Size, r.stored = setup.Int(), wire.GetRow(setup)
		return func(t *ranks.Task) bool {
			var st stretch
			wire.Get(t.In, &st)
			st.id.Open().Close()
			h, _ := r.readStretch(st, part.Guess, nil, 0)
			wire.Put(t.Out, &h)
			return true
		}
	}}
}

// zones returns the places that the rows' times may be in.
func (r *recipe) zones() (zones []*time.Location) {
	for _, c := range r.conversions {
		if c.clock != nil {
			zones = append(zones, c.clock.Zone())
		}
	}
	return zones
}

func (r *recipe) zoneSummary() (summary string) {
	for _, z := range r.zones() {
		summary += fmt.Sprintln(ranks.ZoneSum(z))
	}
	return summary
}

// stretches divides the files, or returns nil if they should not be shared out.
// A file that has keys stays whole, so that its groups need not move.
func (r *reading[T]) stretches() (all []stretch) {
	var size int64
	for file, path := range r.paths {
		id, ok := ranks.IdentifyPath(path)
		if !ok {
			return nil
		}
		size += id.Size
		first := 0
		if len(r.keys) == 0 && id.Size > int64(stretchParts*r.want.Size) {
			parts := r.countParts(file)
			step := max(1, int(int64(parts)*int64(stretchParts*r.want.Size)/id.Size))
			for ; first+step < parts; first += step {
				all = append(all, stretch{file, first, first + step, id})
			}
		}
		all = append(all, stretch{file, first, 0, id})
	}
	if len(all) < 2 || size < leastShared && settings.Get().Chunk == 0 {
		return nil
	}
	return all
}

// countParts gives 0 for a file that can only be read from its start.
func (r *reading[T]) countParts(file int) (n int) {
	in, err := r.open(file)
	if err != nil {
		return 0
	}
	defer in.file.Close()
	for in.Parts != nil && !in.Parts.Sequential() {
		p := in.Parts.Next()
		if p == nil {
			break
		}
		p.Release()
		n++
	}
	return n
}

// readStretch reads from a position, which may be a guess. Given a recorder, and the
// number of lines in the file's earlier stretches, it also gives the first error.
func (r *reading[T]) readStretch(st stretch, from int64, to recorder, lines int) (h haul, err error) {
	in, err := r.open(st.file)
	if err != nil {
		return h, err
	}
	defer in.file.Close()
	if st.first == 0 {
		from = 0
	}
	w, known := r.newWorker(r.rows), map[string]bool{}
	for i := 0; in.Parts != nil && (i < st.end || st.end == 0); i++ {
		p := in.Parts.Next()
		if p == nil {
			break
		} else if i < st.first {
			p.Release()
			continue
		}
		w.rows = w.rows[:0]
		out := w.read(in, p, from)
		p.Release()
		if to != nil {
			err = out.settle(to, st.file, in, in.Lines+lines+h.extent.Lines)
		}
		if err != nil || out.err != nil {
			return h, err
		}
		for _, k := range out.keys {
			if !known[k.key] {
				known[k.key], h.keys = true, append(h.keys, sighting{k.key, in.Lines + h.extent.Lines + k.line})
			}
		}
		if i == st.first {
			h.extent.From = out.extent.From
		}
		if out.ending.known {
			h.ending = ending{true, out.ending.label, in.Lines + h.extent.Lines + out.ending.line}
		}
		from, h.extent.To = out.extent.To, out.extent.To
		h.extent.Lines, h.extent.Bytes = h.extent.Lines+out.extent.Lines, h.extent.Bytes+out.extent.Bytes
		if len(w.rows) > 0 {
			h.bales = append(h.bales, bale{ranks.Stow(w.rows, r.stored, r.zones()), len(w.rows)})
		}
	}
	h.ok, h.mentions = true, r.mentions.list()
	if !in.RefuseTotals {
		h.ending.label = ""
	}
	return h, nil
}

// readAbroad has all ranks read the files, and passes on their bales in order. If
// it reports that it has not, it has done nothing.
func (r *reading[T]) readAbroad(l *ledger, take func([]bale)) (did bool, err error) {
	name := r.source.guestName()
	if ranks.Job == nil || ranks.Job.Guest(name) == nil {
		return false, nil
	}
	all := r.stretches()
	if all == nil {
		return false, nil
	}
	session, err := ranks.Job.Open(ranks.Offer{Guest: name, Setup: func(w *wire.Writer) {
		// Partitions and file_column go by the paths as they were matched, but
		// another rank has another working folder.
		places, zones := map[string]string{}, r.zoneSummary()
		for _, path := range r.matched {
			places[path], _ = filepath.Abs(path)
		}
		for _, st := range all {
			places[r.paths[st.file]] = st.id.Path
		}
		wire.Put(w, &r.matched)
		wire.Put(w, &places)
		wire.Put(w, &zones)
		w.Int(r.want.Size)
		wire.PutRow(w, r.stored)
	}})
	if err != nil {
		return false, nil
	}
	var p progress
	p.begin(r.variable, true)
	defer p.end()
	hauls := make([]haul, len(all))
	var before part.Extent // of the file's earlier stretches
	var last ending
	session.Run(ranks.Batch{
		Name: name, Units: len(all), Credit: 1,
		Here:    func(i int) { hauls[i], _ = r.readStretch(all[i], part.Guess, nil, 0) },
		Request: func(i int, w *wire.Writer) { wire.Put(w, &all[i]) },
		Reply:   func(i int, in *wire.Reader) { wire.Get(in, &hauls[i]) },
		Commit: func(i, rank int) bool {
			st, h := all[i], hauls[i]
			if hauls[i] = (haul{}); st.first == 0 {
				before, last = part.Extent{}, ending{}
			}
			if h.ok && h.extent.From == before.To {
				err = l.record(st.file, h.keys)
				r.mentions.add(h.mentions...)
			} else {
				for _, b := range h.bales {
					ranks.Self.Drop(b.ref)
				}
				h, err = r.readStretch(st, before.To, l, before.Lines)
				rank = 0
			}
			if h.ending.known {
				last = ending{true, h.ending.label, before.Lines + h.ending.line}
			}
			if err == nil && st.end == 0 {
				err = last.check(r.paths[st.file])
			}
			if err != nil {
				return false
			}
			before.To, before.Lines = h.extent.To, before.Lines+h.extent.Lines
			out := outcome{extent: h.extent}
			for _, b := range h.bales {
				out.rows += b.rows
			}
			if file := stats.Report.Load(); file != nil && rank > 0 {
				file.AddAway(rank, name, stats.Away{Rows: int64(out.rows), Bytes: int64(h.extent.Bytes)})
			}
			p.add(&out, 0)
			take(h.bales)
			return true
		},
	})
	return true, err
}

// readAll passes every row to work, from all ranks if it can.
func (r *reading[T]) readAll(l *ledger, work chunk.Work[T]) error {
	did, err := r.readAbroad(l, func(bales []bale) {
		for some := range slices.Chunk(bales, 4*settings.Get().Workers) {
			commits := make([]func(), len(some))
			pool.Each(len(some), func(i int) {
				ranks.Self.View(some[i].ref, func(data []byte) {
					commits[i] = work(wire.GetStored[T](&wire.Reader{Data: data, Zones: r.zones()}, nil))
				})
				ranks.Self.Drop(some[i].ref)
			})
			for _, commit := range commits {
				commit()
			}
		}
	})
	if did {
		return err
	}
	return r.readAhead(0, len(r.paths), l, work)
}

// Spread is Read for a list whose blocks may stay on the ranks that read them.
// Row says how they are stored. If it reports false, it has done nothing.
func (s *Source[T]) Spread(row *wire.Row, adopt func(bale ranks.Ref, rows int)) bool {
	if ranks.Job.Guest(s.guestName()) == nil {
		return false
	}
	r, err := s.begin(false)
	check(err)
	r.stored = row
	l := newLedger(r.recipe)
	did, err := r.readAbroad(l, func(bales []bale) {
		for _, b := range bales {
			adopt(b.ref, b.rows)
		}
	})
	if check(err); did {
		check(l.finish())
	}
	return did
}

// Guest returns the reader as the other ranks run it. Values point to the
// package-level variables that Read reads.
func (r *Reader[Part, T]) Guest(values ...any) *stage.Guest {
	return &stage.Guest{Name: "source " + r.Variable, Values: values, Open: func(setup *wire.Reader, _ *ranks.Visit) func(*ranks.Task) bool {
		if err := os.Chdir(string(setup.Bytes())); err != nil {
			wire.Refuse("%v", err)
		}
		for _, id := range wire.GetRows[ranks.FileID](setup, nil) {
			id.Open().Close()
		}
		return func(t *ranks.Task) bool {
			var p Part
			var made wire.Spans
			t.In.Made = &made
			wire.Get(t.In, &p)
			made.Sort()
			t.Out.Copies = append(t.Out.Copies, made)
			rows, err := r.Read(p)
			if err != nil {
				wire.Refuse("%v", err)
			}
			wire.PutRows(t.Out, rows)
			return true
		}
	}}
}

// each reads the parts, on all ranks if it can. A part that fails elsewhere is read here.
func (r *Reader[Part, T]) each(parts []Part, blocks [][]T, here func(i int)) {
	session := r.open()
	if session == nil {
		pool.Each(len(parts), here)
		return
	}
	var p progress
	p.begin(r.Variable, true)
	defer p.end()
	session.Run(ranks.Batch{
		Name: p.name, Units: len(parts), Credit: 1, Here: here,
		Request: func(i int, w *wire.Writer) { wire.Put(w, &parts[i]) },
		Reply:   func(i int, in *wire.Reader) { blocks[i] = wire.GetRows[T](in, nil) },
		Commit: func(i, rank int) bool {
			if file := stats.Report.Load(); file != nil && rank > 0 {
				file.AddAway(rank, p.name, stats.Away{Rows: int64(len(blocks[i]))})
			}
			p.add(&outcome{rows: len(blocks[i])}, 0)
			return true
		},
	})
}

// open returns nil unless the other ranks can be asked to read.
func (r *Reader[Part, T]) open() *ranks.Session {
	if ranks.Job == nil {
		return nil
	}
	guest := ranks.Job.Guest("source " + r.Variable)
	dir, dirErr := os.Getwd()
	paths, err := Expand(r.Variable, r.Files)
	if guest == nil || dirErr != nil || err != nil {
		return nil
	}
	ids := make([]ranks.FileID, len(paths))
	for i, path := range paths {
		var ok bool
		if ids[i], ok = ranks.IdentifyPath(path); !ok {
			return nil
		}
	}
	session, _ := ranks.Job.Open(ranks.Offer{Guest: guest.Name, Values: guest.Values, Setup: func(w *wire.Writer) {
		w.Bytes([]byte(dir))
		wire.PutRows(w, ids)
	}})
	return session
}
