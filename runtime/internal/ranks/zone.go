package ranks

import (
	"fmt"
	"hash/fnv"
	"time"
)

// ZoneSum sums a time zone's rules, which each rank takes from its own machine.
func ZoneSum(z *time.Location) int {
	sum := fnv.New32a()
	sum.Write([]byte(z.String()))
	for t := time.Date(1800, 1, 1, 0, 0, 0, 0, z); t.Year() < 2040; {
		name, offset := t.Zone()
		fmt.Fprint(sum, t.Unix(), name, offset)
		_, end := t.ZoneBounds()
		if !end.After(t) {
			break
		}
		t = end
	}
	return int(sum.Sum32())
}
