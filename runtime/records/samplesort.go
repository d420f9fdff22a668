package records

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/stash"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
	"github.com/makeparallel/makeparallel/runtime/sorts"
)

// This file is rank 0's side of a sample sort across the ranks of a cluster, and station.go is every rank's.
//
//  1. The ranks that hold the lines give a sample of their keys, and rank 0 cuts that into a range for each rank.
//  2. They deal the lines straight to the ranks of their ranges.
//  3. Each of those sorts what it has been dealt, and keeps the result.
//  4. Only if an unstable sort has ties that the script could tell apart, rank 0 is sent the order of the rows, without
//     their keys. It makes the library's moves on that, and the ranks sort again by the places that it finds.
//
// The table is as it was until all that is done, so after any refusal rank 0 can sort it alone.

// SortAbroad is [Table.Sort] on a cluster. The values are those that the keys read, as the guest of that name has them.
func (t Table) SortAbroad(guest string, values []any, from int, keys func(*sorts.Keys[[]string]), statement func([][]string)) {
	t.sort(from, keys, statement, false, &clusterSort{guest: guest, values: values})
}

// SortStableAbroad is SortAbroad for a stable sort.
func (t Table) SortStableAbroad(guest string, values []any, from int, keys func(*sorts.Keys[[]string]), statement func([][]string)) {
	t.sort(from, keys, statement, true, &clusterSort{guest: guest, values: values})
}

// A clusterSort is one sort, as rank 0 directs it.
type clusterSort struct {
	guest   string
	values  []any
	session *ranks.Session
	own     *station
}

// samplesOfRange is how many keys are sampled for each rank's range.
const samplesOfRange = 256

// run returns t's lines in order, or false if rank 0 must sort them.
func (c *clusterSort) run(t Table, keys func(*sorts.Keys[[]string]), stable bool) (sorted []piece, ok bool) {
	if c == nil {
		return nil, false
	}
	pieces, job := t.all.span(t.from, t.from+t.count), ranks.Job
	if !slices.ContainsFunc(pieces, piece.IsAway) {
		return nil, false
	}
	c.own = &station{terms: terms{job.NewID(), t.all.comma, t.all.fields, stable}, keys: keys}
	job.KeepAs(c.own.id, func() ranks.Kept { return c.own })
	defer job.Drop(ranks.Ref{Rank: ranks.Everyone, ID: c.own.id})
	addresses := stash.Export(pieces)
	defer stash.Withdraw(addresses)

	var err error
	var results [][]piece
	start := stats.Now()
	if c.session, err = job.Open(ranks.Offer{Guest: c.guest, Values: c.values, Exclusive: true, Setup: func(w *wire.Writer) { wire.Put(w, &c.own.terms) }}); err == nil {
		defer c.session.Close()
		results, err = c.direct(addresses)
	}
	shares := make([]stats.Away, len(results))
	for rank, pieces := range results {
		shares[rank].Rows = int64(countOf(pieces))
	}
	report(c.guest, start, shares, err)
	return slices.Concat(results...), err == nil
}

// report adds some work to the statistics, with each rank's share, and why the ranks gave it up if they did.
func report(name string, start time.Duration, shares []stats.Away, failure error) {
	file, total := stats.Report.Load(), stats.Totals{Runs: 1, Wall: stats.Now() - start}
	if file == nil {
		return
	}
	for rank, share := range shares {
		if total.Rows, total.Bytes, share.Runs = total.Rows+share.Rows, total.Bytes+share.Bytes, 1; rank > 0 {
			file.AddAway(rank, name, share)
		}
	}
	if file.Add(name, total, false); failure != nil {
		file.Keep(name, failure.Error())
	}
	_ = file.Save() // Losing the file is no reason to change what the script does.
}

// direct returns the sorted lines that each rank has.
func (c *clusterSort) direct(addresses []stash.Address) ([][]piece, error) {
	n := len(ranks.Job.Ranks)
	held, samples := divide(addresses, n), make([][][]byte, n)
	if err := c.step(stepSample, func(rank int, w *wire.Writer) { wire.PutRows(w, held[rank]) }, func(rank int, r *wire.Reader) {
		samples[rank] = wire.GetRows[[]byte](r, nil)
	}); err != nil {
		return nil, err
	}
	cuts := cut(slices.Concat(samples...), n-ranks.Job.FirstWorking())
	if err := c.step(stepDeal, func(rank int, w *wire.Writer) {
		wire.PutRows(w, held[rank])
		wire.PutRows(w, cuts)
	}, func(int, *wire.Reader) {}); err != nil {
		return nil, err
	}

	results, told := make([][]piece, n), make([]bool, n)
	take := func(rank int, r *wire.Reader) {
		results[rank] = append(results[rank], stash.Import(wire.GetRows[stash.Address](r, nil))...)
	}
	err := c.step(stepSort, func(int, *wire.Writer) {}, func(rank int, r *wire.Reader) {
		wire.Get(r, &told[rank])
		take(rank, r)
	})
	if err == nil && slices.Contains(told, true) {
		err = c.replay(told, take)
	}
	return results, err
}

// replay has the ranks whose ties can be told apart sort their rows as the library would.
func (c *clusterSort) replay(told []bool, take func(rank int, r *wire.Reader)) error {
	orders, numbers := make([][]sorts.Ranked, len(told)), make([][]uint32, len(told))
	if err := c.step(stepRank, func(rank int, w *wire.Writer) { wire.Put(w, &told[rank]) }, func(rank int, r *wire.Reader) {
		orders[rank], numbers[rank] = wire.GetRows[sorts.Ranked](r, nil), wire.GetRows[uint32](r, nil)
	}); err != nil {
		return err
	}
	all := slices.Concat(orders...)
	clear(orders)
	places := sorts.Places(all, make([]sorts.Ranked, len(all)))
	return c.step(stepPlace, func(rank int, w *wire.Writer) {
		for i, row := range numbers[rank] {
			numbers[rank][i] = uint32(places[row])
		}
		wire.PutRows(w, numbers[rank])
	}, take)
}

// step has every rank take a step, side by side, and returns when all have.
func (c *clusterSort) step(step int, request func(rank int, w *wire.Writer), reply func(rank int, r *wire.Reader)) error {
	failures := make([]error, len(ranks.Job.Ranks))
	var all sync.WaitGroup
	for rank := range failures {
		all.Go(func() {
			var in, out wire.Writer
			var err error
			in.Int(step)
			if request(rank, &in); rank == 0 {
				err = wire.Try(func() { c.own.take(&wire.Reader{Data: in.Data}, &out) })
			} else {
				out.Data, err = c.session.Call(rank, in.Data).Wait()
			}
			if err != nil {
				failures[rank] = fmt.Errorf("on rank %d, %w", rank, err)
				return
			}
			reply(rank, &wire.Reader{Data: out.Data})
			wire.Recycle(out.Data)
		})
	}
	pool.Lend(all.Wait)
	return cmp.Or(failures...)
}

// divide returns the lots that each of n ranks holds. They are sampled in proportion to their sizes.
func divide(addresses []stash.Address, n int) [][]lot {
	held, total := make([][]lot, n), 0
	for _, a := range addresses {
		total += a.Size
	}
	row, at, spacing := 0, 0, total/(samplesOfRange*n)+1
	for _, a := range addresses {
		held[a.Rank] = append(held[a.Rank], lot{a, row, (at+a.Size)/spacing - at/spacing})
		row, at = row+a.Count, at+a.Size
	}
	return held
}

// cut returns the least key of each of so many ranges, but for the first. With no sample, there is one range.
func cut(sample [][]byte, ranges int) (cuts [][]byte) {
	slices.SortFunc(sample, bytes.Compare)
	for i := 1; i < ranges && len(sample) > 0; i++ {
		cuts = append(cuts, sample[i*len(sample)/ranges])
	}
	return cuts
}
