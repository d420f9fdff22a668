// A pattern becomes leftmost-longest, and then another pattern, after it has been used often.
package main

import (
	"bufio"
	"fmt"
	"os"
	"regexp"
)

func fresh(s string, longest bool) string {
	re := regexp.MustCompile(`\w|\w+`)
	if longest {
		re.Longest()
	}
	return re.FindString(s)
}

func main() {
	re := regexp.MustCompile(`\w|\w+`)
	for range 2000 { // want serial
		re.FindString("warm") // want "specialised"
	}
	other := *re
	in := bufio.NewScanner(os.Stdin)
	for n := 0; in.Scan(); n++ { // want ordered
		if n == 20 {
			re.Longest()
		} else if n == 40 {
			re.UnmarshalText([]byte(`\d+`))
		}
		fmt.Println(re.FindString(in.Text()), (&other).FindString(in.Text()), fresh(in.Text(), n%3 == 0))
	}
}
