// Package source works on the text of scripts that tests make: it type-checks one quickly, mends what
// an edit has left unused or unimported, and shrinks one that fails.
package source

import (
	"sync"

	"github.com/makeparallel/makeparallel/internal/script"
)

// idle holds the parsers that are not in use. A sync.Pool would lose them at each collection.
var idle struct {
	sync.Mutex
	parsers []*script.Parser
}

// Parser lends a parser, which has probably imported the usual packages already.
// Its programs must not be rewritten after done is called.
func Parser() (p *script.Parser, done func()) {
	idle.Lock()
	defer idle.Unlock()
	if n := len(idle.parsers); n > 0 {
		p, idle.parsers = idle.parsers[n-1], idle.parsers[:n-1]
	} else {
		p = new(script.Parser)
	}
	return p, func() {
		idle.Lock()
		defer idle.Unlock()
		idle.parsers = append(idle.parsers, p)
	}
}
