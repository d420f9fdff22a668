package distributed

import (
	"encoding/csv"
	"io"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/scan"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

// ReadAll is [scan.ReadAll] on all ranks, each of which keeps the records that it has read.
func ReadAll(r *csv.Reader) ([][]string, error) {
	if ranks.Job == nil {
		return scan.ReadAll(r)
	}
	defer func(reuse bool) { r.ReuseRecord = reuse }(r.ReuseRecord)
	r.ReuseRecord = false

	s := newReading()
	s.run = stage.Start(readingLoop, func() stage.Source[scan.Records] { return scan.RecordRows(r) }, s.prepare, &s.piece)
	s.run.Travel(s)
	for {
		if s.run.Ready() {
			s.run.Commit()
		}
		record, err := r.Read()
		if err == io.EOF {
			return s.records, nil
		} else if err != nil {
			s.run.Leave()
			return nil, err
		}
		s.records = Append(s.records, record)
	}
}

var readingLoop = stage.Loop{Name: "csv.Reader.ReadAll", Cost: 200, Isolated: true}

// A reading is the stage of one ReadAll.
type reading struct {
	run     *stage.Run
	records [][]string
	piece   stage.Reduce[[]string, [][]string]
	growth  stage.Growth[[]string]
}

func newReading() *reading {
	s := new(reading)
	s.piece.Init(func(rows [][]string, partial *[][]string) { *partial = append(*partial, rows...) }, s.merge)
	stage.KeepAppended(&s.piece, &s.records, func(partial *[][]string) *[][]string { return partial })
	return s
}

func (s *reading) prepare(rows *scan.Records, out *stage.Batch) {
	for records := s.piece.In(out); rows.Next(); {
		*records.Add(rows.Row()) = rows.Passing()
	}
}

func (s *reading) merge(partial *[][]string) {
	if len(*partial) > 0 {
		s.records = s.growth.Extend(s.run, s.records, *partial)
	}
}

// Fixed implements [stage.Traveller].
func (*reading) Fixed() (string, []any) { return "distributed.ReadAll", nil }

// Reading lets the other ranks take part in [ReadAll].
type Reading struct{}

// Guest is called when the job starts.
func (Reading) Guest() *stage.Guest {
	s := newReading()
	return stage.Host(s, readingLoop, s.prepare, &s.piece)
}
