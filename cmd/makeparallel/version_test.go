package main

import (
	"strings"
	"testing"
)

func TestOutdated(t *testing.T) {
	for _, c := range []struct {
		built, onPath string
		want          bool
	}{
		{"go1.26.8", "go1.27.3\n", true},
		{"go1.26.8 X:jsonv2", "go1.27rc1", true},
		{"go1.26.8-X:jsonv2", "go1.27.3-X:nojsonv2\n", true},
		{"go1.26.1", "go1.26.8\n", false},
		{"go1.27.3", "go1.26.8\n", false},
		{"go1.26.8", "", false},
		{"devel go1.28-abcdef", "go1.27.3\n", false},
	} {
		if notice := outdatedBy(c.built, c.onPath); strings.Contains(notice, "go install") != c.want {
			t.Errorf("built with %q, and %q on the path: %q", c.built, c.onPath, notice)
		}
	}
}
