package scan

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
)

// A failingLog records each write, and fails only the third.
type failingLog struct{ events []string }

func (l *failingLog) Write(p []byte) (int, error) {
	if l.events = append(l.events, "write "+string(p)); len(l.events) == 6 {
		return 0, errors.New("full")
	}
	return len(p), nil
}

func TestEncoderMatchesStandard(t *testing.T) {
	values := []any{map[string]any{"a<b": []int{1, 2}}, math.NaN(), "&", []string{"x"}, 1, math.Inf(1)}
	for mask := range 1 << (len(values) + 2) {
		var want, got failingLog
		standard, ours := json.NewEncoder(&want), NewEncoder(&got)
		if mask&1 != 0 {
			standard.SetIndent(">", " ")
			SetIndent(ours, ">", " ")
		}
		standard.SetEscapeHTML(mask&2 != 0)
		SetEscapeHTML(ours, mask&2 != 0)
		for i, v := range values {
			result := fmt.Sprint(standard.Encode(v))
			want.events = append(want.events, result)
			if _, bad := v.(float64); !bad && mask>>(i+2)&1 != 0 {
				result = fmt.Sprint(WriteEncoded(ours, EncodeAhead(FormatOf(ours), v)))
			} else {
				result = fmt.Sprint(ours.Encode(v))
			}
			got.events = append(got.events, result)
		}
		if !slices.Equal(got.events, want.events) || want.events[len(want.events)-1] != "full" {
			t.Fatalf("mask %b: got %q, want %q", mask, got.events, want.events)
		}
	}
}
