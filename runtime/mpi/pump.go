//go:build mpi && cgo && linux

package mpi

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A message travels as a head of six numbers, and then its body. The head always comes
// straight from its sender, which keeps messages in order, but a relayed body comes from the rank above.
const (
	headSize = 6 * 8
	headTag  = 1
	bodyTag  = 2
	relayTag = 3
)

func headOf(m ranks.Message) []byte {
	head := make([]byte, 0, headSize)
	for _, n := range []int{m.Rank, int(m.Kind), m.Session, m.Call, len(m.Body), m.Total} {
		head = binary.LittleEndian.AppendUint64(head, uint64(n))
	}
	return head
}

// messageOf returns a message whose body is yet to be filled.
func messageOf(head []byte) ranks.Message {
	field := func(i int) int { return int(int64(binary.LittleEndian.Uint64(head[8*i:]))) }
	return ranks.Message{Rank: field(0), Kind: ranks.Kind(field(1)), Session: field(2), Call: field(3), Total: field(5), Body: wire.Buffer(field(4))[:field(4)]}
}

// An outbox holds messages for the one goroutine that sends them. The window of
// each stage bounds how many there are.
type outbox struct {
	mu    sync.Mutex
	queue []ranks.Message
}

func (o *outbox) put(m ranks.Message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue = append(o.queue, m)
}

func (o *outbox) takeAll() []ranks.Message {
	o.mu.Lock()
	defer o.mu.Unlock()
	queue := o.queue
	o.queue = nil
	return queue
}

// A pump makes all of a rank's MPI calls. A blocking call would spin, so it
// polls, and sleeps for longer the longer nothing has happened.
type pump struct {
	outbox
	rank, size int
	deliver    func(ranks.Message)
	sending    []*parcel
	arriving   []*parcel // in the order of their heads
	head       []byte
	stopping   bool
	files      []*file // that are open

	chores []func()      // guarded by the outbox's lock
	bell   atomic.Uint32 // not zero if it has been given something since it last looked
}

// post is put for a pump, which may be asleep.
func (p *pump) post(m ranks.Message) {
	p.put(m)
	ring(&p.bell)
}

// do returns when the pump has called a function. It never does if the job has ended.
func (p *pump) do(chore func()) {
	done := make(chan struct{})
	p.mu.Lock()
	p.chores = append(p.chores, func() {
		chore()
		close(done)
	})
	p.mu.Unlock()
	ring(&p.bell)
	<-done
}

func (p *pump) doChores() bool {
	p.mu.Lock()
	chores := p.chores
	p.chores = nil
	p.mu.Unlock()
	for _, chore := range chores {
		chore()
	}
	return chores != nil
}

type parcel struct {
	transfer
	ranks.Message
	relay bool // the body has yet to be passed on
}

const (
	shortestNap = 200 * time.Microsecond
	busyNap     = 700 * time.Microsecond
	longestNap  = 5 * time.Millisecond
)

// run returns when rank 0 has sent Stop, and no rank is still sending.
func (p *pump) run() {
	p.head = make([]byte, headSize)
	var leaving *transfer
	for last := time.Now(); ; {
		p.bell.Store(0)
		sent, received := p.send(), p.receive()
		if p.doChores() || sent || received {
			last = time.Now()
			continue
		}
		if p.stopping && leaving == nil && len(p.sending) == 0 {
			leaving = new(transfer)
			leaving.barrier()
		}
		if leaving != nil && leaving.done() && len(p.arriving) == 0 {
			for len(p.files) > 0 {
				p.files[0].close()
			}
			return
		}
		if idle := time.Since(last); len(p.sending)+len(p.arriving) > 0 {
			nap(&p.bell, min(shortestNap+idle/64, busyNap)) // a large body moves only while both ends poll
		} else {
			nap(&p.bell, min(busyNap+idle/16, longestNap))
		}
	}
}

func (p *pump) send() (moved bool) {
	for _, m := range p.takeAll() {
		if p.stopping {
			break
		}
		out, head := &parcel{Message: m}, headOf(m)
		for rank := range p.size {
			if rank == m.Rank || m.Rank == ranks.Everyone && rank > 0 {
				out.send(head, rank, headTag)
				if !m.Relayed() {
					out.send(m.Body, rank, bodyTag)
				}
			}
		}
		if m.Relayed() {
			p.passOn(out)
		}
		p.sending, p.stopping, moved = append(p.sending, out), m.Kind == ranks.Stop, true
	}
	p.sending = slices.DeleteFunc(p.sending, func(out *parcel) bool {
		done := out.done()
		if done {
			wire.Recycle(out.Body)
		}
		return done
	})
	return moved
}

func (p *pump) passOn(out *parcel) {
	for _, child := range ranks.Children(p.rank, p.size) {
		out.send(out.Body, child, relayTag)
	}
}

func (p *pump) receive() (moved bool) {
	for from := take(p.head, headTag); from >= 0; from = take(p.head, headTag) {
		in := &parcel{Message: messageOf(p.head)}
		if in.relay = in.Relayed(); in.relay {
			in.receive(in.Body, ranks.Parent(p.rank), relayTag)
		} else {
			in.receive(in.Body, from, bodyTag)
		}
		in.Rank = from
		p.arriving, moved = append(p.arriving, in), true
	}
	var held []int // ranks whose later messages must wait for an earlier one
	p.arriving = slices.DeleteFunc(p.arriving, func(in *parcel) bool {
		if in.relay && !slices.Contains(held, in.Rank) && in.done() {
			in.relay, moved = false, true
			p.passOn(in)
		}
		if slices.Contains(held, in.Rank) || in.relay || !in.done() {
			held = append(held, in.Rank)
			return false
		}
		if p.stopping = p.stopping || in.Kind == ranks.Stop; !p.stopping {
			p.deliver(in.Message)
		}
		moved = true
		return true
	})
	return moved
}
