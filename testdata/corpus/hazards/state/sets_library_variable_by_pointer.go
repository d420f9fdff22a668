// Switches the local time zone through time.Local's pointer when it meets a hot reading.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

func main() {
	hours := 0
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want serial
		_, field, _ := strings.Cut(sc.Text(), ";")
		v, _ := strconv.ParseFloat(field, 64)
		if v > 55 {
			*time.Local = *time.FixedZone("X", 3600*(int(v)%12))
		}
		hours += time.Unix(int64(v*1000), 0).Hour()
	}
	fmt.Println(hours)
}
