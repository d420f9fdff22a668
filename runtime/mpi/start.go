//go:build mpi && cgo && linux

package mpi

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/launch"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

// lineVariable tells the script's process that it is that, and which descriptor is its line.
const lineVariable = "MAKEPARALLEL_INTERNAL_LINE"

// A greeting is the first thing that the script's process is told.
type greeting struct {
	share settings.Share
	ranks []ranks.Rank
}

func start(p stage.Platform, travellers []Traveller) {
	var guests []func() *ranks.Guest
	for _, t := range travellers {
		guests = append(guests, t.Guest)
	}
	if fd, err := strconv.Atoi(os.Getenv(lineVariable)); err == nil {
		os.Unsetenv(lineVariable)
		join(p, newLine(fd), guests)
		return
	}
	rank, size := begin()
	if err := launch.CheckSize(size, os.Getenv); err != nil {
		finalize()
		fail("%v", err)
	}
	seats := gatherAll(launch.Here(), size)
	if err := launch.CheckAlike(seats); err != nil {
		if finalize(); rank == 0 {
			fail("%v", err)
		}
		os.Exit(0)
	}
	g := greeting{share: launch.ShareOf(seats, rank)}
	configure(p, g.share, false)
	g.ranks = gatherAll(ranks.Rank{Workers: settings.Get().Workers, Memory: settings.Get().Memory}, size)

	post := &pump{size: size}
	if rank == 0 {
		os.Exit(relay(post, g))
	}
	ranks.Serving = true
	ranks.Self = ranks.NewWorld(rank, g.ranks, post.put, guests)
	post.deliver = ranks.Self.Deliver
	post.run()
	finalize()
	os.Exit(0)
}

func configure(p stage.Platform, share settings.Share, script bool) {
	share.Silent = !script
	settings.Divide(share)
	stage.Configure(p)
	// Messages must not wait for a worker to be preempted.
	runtime.GOMAXPROCS(settings.Get().Cores + 3)
}

// join connects the script's process to the job.
func join(p stage.Platform, l *line, guests []func() *ranks.Guest) {
	// The launcher reports the loss of rank 0, and may already have closed standard error.
	orphaned := func() { os.Exit(2) }
	m, ok := l.receive()
	if !ok {
		orphaned()
	}
	var g greeting
	wire.Get(&wire.Reader{Data: m.Body}, &g)
	for _, r := range g.ranks[1:] {
		stats.Workers = append(stats.Workers, r.Workers)
	}
	configure(p, g.share, true)
	world := ranks.NewWorld(0, g.ranks, l.send, guests)
	if len(g.ranks) > 1 {
		ranks.Job, ranks.Self = world, world
	}
	go func() {
		for m, ok := l.receive(); ok; m, ok = l.receive() {
			world.Deliver(m)
		}
		orphaned()
	}()
}

// relay runs the script, ends the job, and returns the script's status.
func relay(post *pump, g greeting) int {
	script, l, err := spawn()
	if err != nil {
		fail("rank 0 cannot start the script: %v", err)
	}
	var hello wire.Writer
	wire.Put(&hello, &g)
	l.send(ranks.Message{Body: hello.Data})
	post.deliver = l.send
	go func() {
		for m, ok := l.receive(); ok; m, ok = l.receive() {
			post.put(m)
		}
	}()
	var status atomic.Int32
	go func() {
		status.Store(int32(statusOf(script)))
		post.put(ranks.Message{Rank: ranks.Everyone, Kind: ranks.Stop})
	}()
	post.run()
	finalize()
	if status.Load() != 0 {
		// A launcher kills the ranks that remain, and may then report their status instead.
		time.Sleep(100 * time.Millisecond)
	}
	return int(status.Load())
}

func spawn() (*os.Process, *line, error) {
	exe, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	defer syscall.Close(ends[1])
	l := newLine(ends[0])
	script, err := os.StartProcess(exe, os.Args, &os.ProcAttr{
		Env:   append(os.Environ(), lineVariable+"="+strconv.Itoa(ends[1])),
		Files: []*os.File{os.Stdin, os.Stdout, os.Stderr},
	})
	return script, l, err
}

// statusOf waits for the script. A signal becomes a status as it does in a shell.
func statusOf(script *os.Process) int {
	state, err := script.Wait()
	if err != nil {
		fail("rank 0 lost the script: %v", err)
	}
	how := state.Sys().(syscall.WaitStatus)
	if !how.Signaled() {
		return how.ExitStatus()
	}
	if how.Signal() != syscall.SIGPIPE {
		fmt.Fprintf(os.Stderr, "makeparallel: the script, on rank 0, was ended by a signal: %v\n", how.Signal())
	}
	return 128 + int(how.Signal())
}
