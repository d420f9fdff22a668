//go:build mpi && cgo && linux

package mpi

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/launch"
	"github.com/makeparallel/makeparallel/runtime/internal/outlet"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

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
	if fd, ok := launch.Line(); ok {
		join(p, newLine(fd), guests)
		return
	}
	if command := launch.Launcher(); command != "" {
		if file := stats.Report.Swap(nil); file != nil {
			file.Close() // or its sampler would write over the script's statistics
		}
		status, err := launch.Front(command)
		if err != nil {
			fmt.Fprintln(os.Stderr, "makeparallel:", err)
		}
		os.Exit(status)
	}
	stdout, err := launch.TakeOutput()
	if err != nil {
		launch.Fail("cannot set standard output aside: %v", err)
	}
	rank, size := begin()
	if err := launch.CheckSize(size, os.Getenv); err != nil {
		finalize()
		launch.Fail("%v", err)
	}
	seats := gatherAll(launch.Here(), size)
	if err := launch.CheckAlike(seats); err != nil {
		if finalize(); rank == 0 {
			launch.Fail("%v", err)
		}
		os.Exit(0)
	}
	var script *launch.Script
	if rank == 0 {
		if script, err = launch.StartScript(stdout); err != nil {
			launch.Fail("rank 0 cannot start the script: %v", err)
		}
	}
	launch.Adopt(strings.Split(string(broadcast([]byte(strings.Join(os.Environ(), "\x00")))), "\x00"))
	g := greeting{share: launch.ShareOf(seats, rank)}
	configure(p, g.share, false)
	g.ranks = gatherAll(ranks.Rank{Workers: settings.Get().Workers, Memory: settings.Get().Memory}, size)

	post := &pump{rank: rank, size: size}
	if rank == 0 {
		os.Exit(relay(post, script, g))
	}
	ranks.Serving, outlet.Open = true, post.open
	ranks.Self = ranks.NewWorld(rank, g.ranks, post.post, guests)
	post.deliver = ranks.Self.Deliver
	post.run()
	finalize()
	os.Exit(0)
}

func configure(p stage.Platform, share settings.Share, script bool) {
	share.Silent, share.Library = !script, launch.Resident()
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

// relay serves the script until it ends, ends the job, and returns rank 0's status.
func relay(post *pump, script *launch.Script, g greeting) int {
	l := newLine(script.Line)
	var hello wire.Writer
	wire.Put(&hello, &g)
	l.send(ranks.Message{Body: hello.Data})
	post.deliver = l.send
	var status atomic.Int32
	go func() {
		for m, ok := l.receive(); ok; m, ok = l.receive() {
			post.post(m)
		}
		status.Store(int32(script.Wait()))
		post.post(ranks.Message{Rank: ranks.Everyone, Kind: ranks.Stop})
	}()
	post.run()
	finalize()
	if status.Load() != 0 {
		// A launcher kills the ranks that remain, and may then report their status instead.
		time.Sleep(100 * time.Millisecond)
	}
	return int(status.Load())
}
