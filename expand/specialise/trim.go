package specialise

import (
	"fmt"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/runtime/text"
)

// trim gives a constant cutset the bitmap that the library would make of it on each call.
//
//	strings.Trim(s, ".,")        func knownTrim(s, cutset string) string { return text.Cutset{...}.Trim(s, cutset) }
func trim(c *call) string {
	cutset, _ := c.constant(1)
	set, ascii := text.CutsetOf(cutset)
	if !ascii || len(cutset) < 2 { // The library needs no bitmap for one character.
		return ""
	}
	name := c.declare(c.callee.Name()+" "+cutset, "known"+c.callee.Name(), func(name string) string {
		return fmt.Sprintf("// %s is %s for the cutset %q.\nfunc %[1]s(s, cutset string) string {\nreturn %[4]s.Cutset{Low: %#x, High: %#x}.%s(s, cutset)\n}",
			name, library.Spell(c.callee), cutset, c.runtime("text"), set.Low, set.High, c.callee.Name())
	})
	if name == "" {
		return ""
	}
	c.redirect(name)
	return "its cutset"
}
