// Package scripttest loads scripts for tests.
package scripttest

import (
	"testing"

	"github.com/makeparallel/makeparallel/internal/script"
)

// Load type-checks source as the file main.go. It may import only the standard library.
func Load(t testing.TB, source string) *script.Program {
	t.Helper()
	p, err := script.Parse(map[string]string{"main.go": source})
	if err != nil {
		t.Fatal(err)
	}
	return p
}
