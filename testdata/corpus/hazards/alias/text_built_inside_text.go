// Text that prepare builds in the batch's buffer is an operand of a print or an encoding, which is built there too.
package main

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

func main() {
	records, enc := csv.NewWriter(os.Stdout), json.NewEncoder(os.Stdout)
	defer records.Flush()
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		line := in.Text()
		fmt.Printf("[%q]\n", strings.Join(strings.Split(line, ";"), "+"))
		enc.Encode([]string{strings.Join(strings.Split(line, ";"), "<")})
		records.Write([]string{strings.Join(strings.Split(line, ";"), ","), line})
	}
}
