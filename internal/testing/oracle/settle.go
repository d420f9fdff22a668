package oracle

import (
	"regexp"
)

var (
	unsettled = regexp.MustCompile(`\d{4}/\d\d/\d\d \d\d:\d\d:\d\d(\.\d{6})? |0x[0-9a-f]+| \[recovered[^\]]*\]`)
	folder    = regexp.MustCompile(`/\S*/(\w+\.go:\d)`)
	trace     = regexp.MustCompile(`(?m)^goroutine \d+ .*\]:$`)
	frame     = regexp.MustCompile(`(?m)^\t(?:.*/)?([^/\n]+\.go):(\d+)`)
)

// settle drops from error output what may differ between runs of one program: the log package's times,
// addresses, the folders of source files, and all of a stack trace but its innermost line in one of the script's files.
func settle(text string, scriptFiles ...string) string {
	text = folder.ReplaceAllString(unsettled.ReplaceAllString(text, ""), "$1")
	at := trace.FindStringIndex(text)
	if at == nil {
		return text
	}
	for _, m := range frame.FindAllStringSubmatch(text[at[0]:], -1) {
		for _, name := range scriptFiles {
			if m[1] == name {
				return text[:at[0]] + m[1] + ":" + m[2] + "\n"
			}
		}
	}
	return text[:at[0]]
}
