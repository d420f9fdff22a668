package job

import (
	"fmt"
	"os"
	"reflect"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// guests holds the *ranks.Guest of each function that other ranks can run, by the address of its code.
var guests sync.Map

// Host is for generated code, which calls it on every rank for each declared function that may run on any.
// Checks are values that refuse to be unpacked where it would give another result.
func Host[T, R any](name string, process func(T, Team) R, checks ...any) *ranks.Guest {
	g := &ranks.Guest{Name: name, Values: checks, Do: func(in *wire.Reader, out *wire.Writer) {
		var e errand[T]
		wire.Get(in, &e)
		for _, check := range checks {
			in.Value(check)
		}
		if folder, _ := os.Getwd(); folder != e.folder { // One that is unknown differs.
			wire.Refuse("its working folder is another")
		}
		result := process(e.value, e.team)
		wire.Put(out, &result)
	}}
	guests.LoadOrStore(reflect.ValueOf(process).Pointer(), g)
	return g
}

// An errand is a task on its way to another rank.
type errand[T any] struct {
	value  T
	team   Team
	folder string
}

// abroad reports whether another rank has done a task. A hosted function has no effects, so one that fails there can be run again.
func abroad[T, R any](process func(T, Team) R, value T, team Team, result *R) bool {
	found, hosted := guests.Load(reflect.ValueOf(process).Pointer())
	folder, err := os.Getwd()
	rank := team.Rank()
	if !hosted || err != nil || rank == ranks.Self.Rank {
		return false
	}
	g, start := found.(*ranks.Guest), stats.Now()
	reply, err := ranks.Self.Errand(rank, g.Name, func(w *wire.Writer) {
		wire.Put(w, &errand[T]{value, team, folder})
		for _, check := range g.Values {
			w.Value(check)
		}
	})
	size := len(reply)
	if err == nil {
		err = wire.Try(func() { wire.Get(&wire.Reader{Data: reply}, result) })
		wire.Recycle(reply)
	}
	if file := stats.Report.Load(); file != nil {
		done := stats.Totals{Wall: stats.Now() - start}
		if err == nil {
			done.Rows = 1
			file.AddAway(rank, g.Name, stats.Away{Rows: 1, Sent: int64(size), Busy: done.Wall})
		} else {
			file.Keep(g.Name, fmt.Sprintf("on rank %d, %v", rank, err))
		}
		file.Add(g.Name, done, true)
		_ = file.Save() // Statistics must not end a job.
	}
	return err == nil
}
