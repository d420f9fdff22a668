package stats

import (
	"path"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// A stage can time only itself. What the script does outside stages is found by looking at its stacks now and then.
// That takes them as text, because runtime/pprof would add more to every program than all the rest of this package.

const (
	sampleInterval = 10 * time.Millisecond
	// slowInterval is the longest pause between two looks, and the usual one while the work is shared.
	slowInterval = 250 * time.Millisecond
	maxCallers   = 8
	maxPlaces    = 64
	maxStackText = 256 << 10
)

// A place is where one thread has worked: a stage, or lines of the script.
type place struct {
	stage string
	lines string // as file:line, the innermost call first, with newlines between
	time  time.Duration
}

type sampler struct {
	file    *File
	shared  func() bool
	own     func(function string) bool
	resting atomic.Bool

	last, looked time.Duration
	text         []byte
}

// Watch starts to note where the script is whenever shared reports false, which means that nothing else times it and
// no worker helps it.
func (f *File) Watch(shared func() bool) {
	f.sampler = &sampler{file: f, shared: shared, own: ownFunctions(), text: make([]byte, maxStackText)}
	f.sampler.resting.Store(true)
	f.sampler.wake()
}

// Sampled returns the time that has been put down to lines of the script so far.
func (f *File) Sampled() time.Duration {
	if f == nil {
		return 0
	}
	return time.Duration(f.sampled.Load())
}

// ownFunctions returns a test for the functions of the script's module, apart from its copy of the runtime.
func ownFunctions() func(string) bool {
	pc, _, _, _ := runtime.Caller(0)
	ours, _, _ := strings.Cut(runtime.FuncForPC(pc).Name(), "internal/stats.")
	module := "main"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path != "" {
		module = info.Main.Path
	}
	return func(name string) bool {
		return strings.HasPrefix(name, "main.") || strings.HasPrefix(name, module+".") || strings.HasPrefix(name, module+"/") && !strings.HasPrefix(name, ours)
	}
}

func (s *sampler) wake() {
	if s != nil && s.resting.CompareAndSwap(true, false) {
		s.last = Now()
		time.AfterFunc(sampleInterval, s.sample)
	}
}

func (s *sampler) sample() {
	if s.file.closed.Load() {
		return
	}
	now, shared := Now(), s.shared()
	passed := now - s.last
	s.last = now
	if !shared || now-s.looked > slowInterval {
		s.looked = now
		stacks, alive := working(string(s.text[:runtime.Stack(s.text, true)]), s.own)
		// A timer would keep Go from reporting a deadlock. The next stage to report starts it again.
		if !alive {
			s.resting.Store(true)
			return
		}
		if !shared && len(stacks) > 0 {
			s.file.put(stacks, passed)
			_ = s.file.Save() // Losing the file is no reason to change what the script does.
		}
	}
	// Looking stops every goroutine, so it is kept to a small share of the time.
	time.AfterFunc(min(max(sampleInterval, 20*(Now()-now)), slowInterval), s.sample)
}

// working takes the stacks of all goroutines, the caller's first. It returns the script's lines for each that is not
// waiting for another, or else for the first that has any. It also reports whether any at all can go on.
func working(text string, own func(string) bool) (stacks []string, alive bool) {
	var waiting []string
	for _, goroutine := range strings.Split(text, "\n\n")[1:] {
		rows := strings.Split(goroutine, "\n")
		var lines []string
		for i := 2; i < len(rows) && len(lines) < maxCallers; i++ {
			if at, ok := strings.CutPrefix(rows[i], "\t"); ok && own(rows[i-1]) {
				at, _, _ = strings.Cut(at, " +0x")
				lines = append(lines, path.Base(at))
			}
		}
		_, state, _ := strings.Cut(rows[0], "[")
		waits := strings.HasPrefix(state, "chan ") || strings.HasPrefix(state, "select") || strings.HasPrefix(state, "sync.")
		if alive = alive || !waits; lines != nil && !waits {
			stacks = append(stacks, strings.Join(lines, "\n"))
		} else if lines != nil && waiting == nil {
			waiting = []string{strings.Join(lines, "\n")}
		}
	}
	if stacks == nil {
		return waiting, alive
	}
	return stacks, alive
}

// put divides some time among the stacks that ran side by side in it.
func (f *File) put(stacks []string, passed time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sampled.Add(int64(passed))
	for _, lines := range stacks {
		f.spend(place{lines: lines, time: passed / time.Duration(len(stacks))})
	}
}

// spend adds to the time of a place. Once there are many, a new one keeps only its outermost line.
func (f *File) spend(at place) {
	same := func(p place) bool { return p.stage == at.stage && p.lines == at.lines }
	if len(f.places) >= maxPlaces && !slices.ContainsFunc(f.places, same) {
		at.lines = at.lines[strings.LastIndexByte(at.lines, '\n')+1:]
	}
	if i := slices.IndexFunc(f.places, same); i >= 0 {
		f.places[i].time += at.time
	} else {
		f.places = append(f.places, at)
	}
}

func (f *File) appendPlaces(b []byte) []byte {
	b = append(b, '[')
	for i, p := range f.places {
		if i > 0 {
			b = append(b, ',')
		}
		if p.stage != "" {
			b = appendQuoted(append(b, "\n{\"stage\":"...), p.stage)
		} else {
			b = append(b, "\n{\"lines\":["...)
			for line := range strings.SplitSeq(p.lines, "\n") {
				b = append(appendQuoted(b, line), ',')
			}
			b[len(b)-1] = ']'
		}
		b = append(appendSeconds(append(b, `,"seconds":`...), max(p.time, 0)), '}')
	}
	return append(b, ']')
}
