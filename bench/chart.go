package main

import (
	"fmt"
	"html"
	"os"
	"strings"
)

// An outcome is one job with its contestants after the race.
type outcome struct {
	job         string
	contestants []*contestant
}

// writeChart draws each program's speed as a multiple of the serial script's.
func writeChart(path string, outcomes []outcome) error {
	const left, span, bar, gap, top = 200.0, 460.0, 18, 14, 36
	colours := map[string]string{"serial": "#999", "generated": "#1769aa", "duckdb": "#e0a100", "polars": "#c4572c", "sklearn": "#3a8f5c"}
	most := 1.0
	for _, o := range outcomes {
		for _, c := range o.contestants {
			most = max(most, o.contestants[0].median()/c.median())
		}
	}
	var b strings.Builder
	y := top
	for _, o := range outcomes {
		fmt.Fprintf(&b, `<text x="8" y="%d" font-weight="bold">%s</text>`+"\n", y+13, html.EscapeString(o.job))
		for _, c := range o.contestants {
			ratio := o.contestants[0].median() / c.median()
			width := span * ratio / most
			fmt.Fprintf(&b, `<text x="%.0f" y="%d" text-anchor="end">%s</text>`, left-6, y+13, html.EscapeString(c.name))
			fmt.Fprintf(&b, `<rect x="%.0f" y="%d" width="%.1f" height="%d" fill="%s"/>`, left, y, width, bar-3, colours[c.name])
			fmt.Fprintf(&b, `<text x="%.1f" y="%d">%.1fx</text>`+"\n", left+width+6, y+13, ratio)
			y += bar
		}
		y += gap
	}
	return os.WriteFile(path, fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="720" height="%d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="8" y="20">Speed as a multiple of the serial script's; longer is faster</text>
%s</svg>
`, y, &b), 0o666)
}
