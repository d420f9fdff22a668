// A scan that fails has filled only its first operands, and one variable may be given twice.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	var whole, tenths int8
	var last uint
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want serial
		_, value, _ := strings.Cut(in.Text(), ";")
		n, err := fmt.Sscanf(value, "%d.%d.%d", &whole, &tenths, &last) // want "specialised"
		fmt.Println(n, err, whole, tenths, last)
		n, err = fmt.Sscanf(value, "%d.%d", &last, &last) // want "specialised"
		fmt.Println(n, err, last)
	}
}
