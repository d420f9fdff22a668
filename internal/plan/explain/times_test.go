package explain

import (
	"encoding/json"
	"regexp"
	"testing"
)

func TestTimes(t *testing.T) {
	for _, c := range []struct {
		name, statistics string
		serial, whole    float64
		want             string
	}{
		// 6 s are shared by 2 workers, so one core takes 4+12, and 16 cores 4+0.75.
		{"ranked", `{"seconds":10,"ranks":[{"workers":2}],"one_thread":[
			{"stage":"main.go:7","seconds":0.75},{"lines":["main.go:8"],"seconds":0.25},{"lines":["main.go:6"],"seconds":0.5},
			{"lines":["stages.go:5","main.go:11"],"seconds":2},{"lines":["main.go:10"],"seconds":0.49},{"stage":"source rows","seconds":0.01}]}`, 0, 0,
			`alone for 4.00 s of 10.00 s.*over one core(?s:.*) 1.6x +3.4x +3.8x  as it is\n` +
				` +2.49 +25% +1.8x +6.6x +9.2x  main.go:10: loop stays serial: it only prints .*mostly at main.go:11\n` +
				` +1.00 +10% .* main.go:7: loop is parallel.*\n +0.50 +5% .* main.go:6: seen := map\[string\]int\{\}\n$`},
		{"against the script", `{"seconds":1,"ranks":[{"workers":2}],"one_thread":[]}`, 12, 2, `over the script(?s:.*) 6.0x +10.7x +11.6x  as it is\n$`},
		{"release 0.1.0", `{"seconds":2,"ranks":[{"workers":2}],"stages":[{"name":"main.go:7","ordered_seconds":1}]}`, 0, 0, `50% .* main.go:7: (?s:.*)older program`},
		{"empty", `{}`, 0, 0, `1.0x +1.0x +1.0x`},
	} {
		var p Profile
		if err := json.Unmarshal([]byte(c.statistics), &p); err != nil {
			t.Fatal(err)
		}
		if got := sample(t).Times(&p, c.serial, c.whole); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s: no match for %#q in:\n%s", c.name, c.want, got)
		}
	}
}
