// The decoding target outlives the row, so a missing field keeps its last value.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

func main() {
	var row struct{ Name, Cold string }
	counts := map[string]int{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed+reduce "reduce: row"
		name, value, _ := strings.Cut(in.Text(), ";")
		doc := fmt.Sprintf(`{"Name":%q}`, name)
		if strings.HasPrefix(value, "-2") {
			doc = fmt.Sprintf(`{"Cold":%q}`, name)
		}
		json.Unmarshal([]byte(doc), &row)
		counts[row.Cold]++
	}
	fmt.Println(counts)
}
