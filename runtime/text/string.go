package text

import "github.com/makeparallel/makeparallel/runtime/internal/grow"

// String is string(b), in huge pages if b is large enough for them.
func String(b []byte) string {
	return View(append(grow.Make[byte](0, len(b)), b...))
}
