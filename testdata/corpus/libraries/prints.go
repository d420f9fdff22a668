// Prints and scans in a stage, in its commit and in a serial loop.
//
//oracle:floats
package main

import (
	"bufio"
	"crypto/md5"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func main() {
	type celsius float64
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	total, rows := 0.0, 0
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want ordered
		var name string
		var t float64
		if n, err := fmt.Sscanf(strings.Replace(in.Text(), ";", " ", 1), "%s %f", &name, &t); err != nil { // want "fmt.Sscanf is specialised for its format"
			fmt.Fprintln(out, n, err, name)
			continue
		}
		tag := fmt.Sprintf("%x", md5.Sum([]byte(name)))[:6]                                                                // want "fmt.Sprintf is specialised"
		fmt.Fprintf(out, "%-12s %s %+7.2f%%\n", name, tag, celsius(t))                                                     // want "fmt.Fprintf is specialised"
		out.WriteString(strconv.FormatFloat(float64(t*0.05), 'f', 2, 64) + "\n")                                           // want "strconv.FormatFloat is specialised"
		out.WriteString(strings.Trim(name, "Saeo") + strings.TrimLeft(name, "Sé") + strings.TrimRight(in.Text(), ".0123")) // want "strings.Trim is specialised"
		total += t
		rows++
		fmt.Fprintln(out, rows, total) // want "fmt.Fprintln is specialised for its operands' types"
	}
	var line []byte
	for x := total; len(line) < 200; x /= 3 { // want serial
		line = strconv.AppendFloat(line, x, 'f', len(line)%7, 32) // want "strconv.AppendFloat is specialised"
		fmt.Printf("%s %d\n", line, cap(line))
	}
}
