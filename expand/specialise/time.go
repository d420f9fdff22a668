package specialise

import (
	"fmt"

	"github.com/makeparallel/makeparallel/runtime/timefmt"
)

// A call that takes a layout goes to a variable that keeps the plans for the layouts that it has seen.
//
//	t.Format(layout)        knownLayouts.Format(t, layout)

func parseTime(c *call) string {
	return c.byLayout(0, func(layout string) bool { parses, _ := timefmt.Handles(layout); return parses })
}

func formatTime(c *call) string {
	return c.byLayout(len(c.Args)-1, func(layout string) bool { _, formats := timefmt.Handles(layout); return formats })
}

func (c *call) byLayout(operand int, handled func(string) bool) string {
	key, base, holds, what := fmt.Sprint("layouts ", c.syntax.Lparen), "knownLayouts", "the layouts that one call is given", "each layout that it is given"
	if layout, known := c.constant(operand); known && !handled(layout) {
		return ""
	} else if known {
		key, base, holds, what = "layout "+layout, "knownLayout", fmt.Sprintf("the layout %q", layout), "its layout"
	}
	name := c.declare(key, base, func(name string) string {
		return fmt.Sprintf("// %s keeps what is known of %s.\nvar %[1]s %[3]s.Layouts", name, holds, c.runtime("timefmt"))
	})
	c.redirect(name + "." + c.callee.Name())
	return what
}
