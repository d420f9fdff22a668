package oracle

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/makeparallel/makeparallel/internal/inputs"
	"github.com/makeparallel/makeparallel/internal/testing/random"
)

const (
	smallRows = 1200
	// largeRows is enough for a program to go parallel when no setting forces it to.
	largeRows = 120_000
	// randomInputs is how many inputs each format of package random has. Every fourth is clean.
	randomInputs = 32
)

// The first setting cuts nearly every row, and has more workers than cores. The third spills.
var settings = []string{"WORKERS=7 CHUNK=97", "WORKERS=1 CHUNK=4096", "WORKERS=3 CHUNK=1500 TEST_DECLINE=7:0.05 MEMORY=24KiB", ""}

// Inputs makes each kind of input once, in a folder.
type Inputs struct {
	Dir string

	mu    sync.Mutex
	paths map[string][]string
}

// Trials returns the ways to run a script, starting with clean input. With full, each input meets
// every setting and every way to connect it; otherwise the damaged ones take turns.
func (in *Inputs) Trials(s *Script, full bool) ([]Trial, error) {
	paths, err := in.small(s.Input)
	if err != nil {
		return nil, err
	}
	var trials []Trial
	for i, path := range paths {
		switch {
		case full || i == 0:
			trials = append(trials, Trial{Input: path, Settings: settings}, Trial{Input: path, Merged: true, Piped: true, Settings: settings[:3]})
		default:
			trials = append(trials, Trial{Input: path, Merged: i%2 == 1, Piped: i%3 == 1, Settings: []string{settings[0], settings[1+i%2]}})
		}
	}
	if s.Input == "weather" && s.Stdin {
		trials = append(trials, Trial{Input: filepath.Join(in.Dir, "weather-large"), Settings: []string{""}})
	}
	return trials, nil
}

// small returns the clean input of a kind, then its damaged copies. In a folder, one file is damaged.
func (in *Inputs) small(kind string) ([]string, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if kind == "" {
		return []string{""}, nil
	} else if in.paths[kind] != nil {
		return in.paths[kind], nil
	}
	if in.paths == nil {
		in.paths = map[string][]string{}
	}
	clean := filepath.Join(in.Dir, kind)
	if format, ok := strings.CutPrefix(kind, "random-"); ok {
		for seed := range uint64(randomInputs) {
			path := fmt.Sprint(clean, "-", seed)
			if err := os.WriteFile(path, random.Input(random.Format(format), seed, seed%4 != 0), 0o666); err != nil {
				return nil, err
			}
			in.paths[kind] = append(in.paths[kind], path)
		}
		return in.paths[kind], nil
	}
	if err := inputs.Write(kind, smallRows, clean); err != nil {
		return nil, err
	}
	if kind == "weather" {
		if err := inputs.Write(kind, largeRows, clean+"-large"); err != nil {
			return nil, err
		}
	}
	victim := ""
	if entries, err := os.ReadDir(clean); err == nil {
		victim = entries[min(3, len(entries)-1)].Name()
	}
	data, err := os.ReadFile(filepath.Join(clean, victim))
	if err != nil {
		return nil, err
	}
	var damages []inputs.Damage
	if !strings.HasSuffix(victim, ".gz") {
		damages = inputs.Damages(data)
	}
	if strings.HasSuffix(victim, ".txt") {
		damages = append(damages, inputs.GzipDamages(data)...)
	}
	paths := []string{clean}
	for _, d := range damages {
		path, name := clean+"-"+d.Name, victim
		if victim != "" {
			if err := os.CopyFS(path, os.DirFS(clean)); err != nil {
				return nil, err
			}
			if err := os.Remove(filepath.Join(path, victim)); err != nil {
				return nil, err
			}
		}
		if strings.HasPrefix(d.Name, "gz") {
			name += ".gz"
		}
		if err := os.WriteFile(filepath.Join(path, name), d.Data, 0o666); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	in.paths[kind] = paths
	return paths, nil
}
