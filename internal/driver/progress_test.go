package driver

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressIsShownOnlyWhenSlow(t *testing.T) {
	const line = "makeparallel: analysing, step 3 of 9, 2 s"
	for took, want := range map[time.Duration]string{
		quietTime / 2:            "",
		quietTime + redrawTime/2: "\r" + line + "\r" + strings.Repeat(" ", len(line)) + "\r",
	} {
		synctest.Test(t, func(t *testing.T) {
			var terminal strings.Builder
			step, stop := showProgress(&terminal)
			step(2, 9)
			time.Sleep(took)
			if stop(); terminal.String() != want {
				t.Errorf("after %v the terminal has %q, want %q", took, terminal.String(), want)
			}
		})
	}
}
