// Layouts, patterns and scanned words are parts of rows, whose chunks are reused.
package main

import (
	"bufio"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"
)

func main() {
	at := time.Date(2016, 8, 9, 17, 6, 7, 0, time.UTC)
	var words []string
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want reduce
		name, value, _ := strings.Cut(in.Text(), ";")
		last := value[max(len(value)-1, 0):]
		ok, err := regexp.MatchString(last, value[:len(value)/2]) // want "specialised"
		fmt.Println(at.Format(last), ok, err == nil)              // want "Format is specialised"
		var word string
		fmt.Sscan(name, &word) // want "specialised"
		words = append(words, word)
	}
	fmt.Println(words)
}
