package stash

import (
	"runtime"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// An Address names a piece to the other ranks of a cluster.
type Address struct {
	ranks.Ref
	From, Size, Count int
}

// exported are pieces that follow one another in a stash. The question is the bounds of some of their bytes.
type exported []Piece

func (e exported) Answer(question *wire.Reader, answer *wire.Writer) {
	var bounds [2]int
	wire.Get(question, &bounds)
	answer.Data = wire.Buffer(bounds[1] - bounds[0] + 16)
	answer.Int(bounds[1] - bounds[0])
	answer.Data = e.appendRange(answer.Data, bounds[0], bounds[1])
}

func (e exported) appendRange(data []byte, from, to int) []byte {
	var buffer []byte
	for _, p := range e {
		if start, end := max(from-p.From, 0), min(to-p.From, p.Size); start < end {
			data = append(data, p.Read(&buffer)[start:end]...)
		}
	}
	return data
}

// Release leaves rank 0's pieces alone, since its tables hold those themselves.
func (e exported) Release() {
	if ranks.Serving {
		e[0].Stash.Free()
	}
}

// Export returns the addresses of some pieces, joining those that follow one another in a stash.
// Those that are on this rank are kept until they are dropped. On a rank other than 0, each must be a whole stash.
func Export(pieces []Piece) (addresses []Address) {
	for len(pieces) > 0 {
		first, n := pieces[0], 1
		a, away := first.Address()
		for ; n < len(pieces) && pieces[n].Stash == first.Stash && pieces[n].From == a.From+a.Size; n++ {
			a.Size, a.Count = a.Size+pieces[n].Size, a.Count+pieces[n].Count
		}
		if !away {
			a.Ref = ranks.Self.Keep(exported(pieces[:n:n]))
		}
		addresses, pieces = append(addresses, a), pieces[n:]
	}
	return addresses
}

// Withdraw undoes Export on rank 0.
func Withdraw(addresses []Address) {
	for _, a := range addresses {
		if a.Rank == 0 {
			ranks.Self.Drop(a.Ref)
		}
	}
}

// Import, on rank 0, takes over what a rank has exported. A piece is read from where it is, and dropped there when it is freed.
func Import(addresses []Address) (pieces []Piece) {
	for _, a := range addresses {
		if own, ok := ranks.Self.Local(a.Ref).(exported); ok {
			pieces = append(pieces, own...)
			continue
		}
		s := &Stash{&contents{far: a.Ref}}
		runtime.AddCleanup(s, (*contents).Free, s.contents)
		pieces = append(pieces, Piece{Stash: s, From: a.From, Size: a.Size, Count: a.Count})
	}
	Withdraw(addresses)
	return pieces
}

// IsAway reports whether another rank has the piece.
func (p Piece) IsAway() bool {
	_, away := p.Address()
	return away
}

// Address returns where another rank has the piece, if one does.
func (p Piece) Address() (Address, bool) {
	p.Stash.mu.RLock()
	defer p.Stash.mu.RUnlock()
	return Address{p.Stash.far, p.From, p.Size, p.Count}, p.Stash.far.Rank != 0
}

// Append appends the bytes at an address, on any rank.
func (a Address) Append(data []byte) []byte {
	if own, ok := ranks.Self.Local(a.Ref).(exported); ok {
		return own.appendRange(data, a.From, a.From+a.Size)
	}
	answer := ranks.Self.Ask(a.Ref, func(q *wire.Writer) { wire.Put(q, &[2]int{a.From, a.From + a.Size}) })
	defer wire.Recycle(answer)
	return append(data, (&wire.Reader{Data: answer}).Bytes()...)
}
