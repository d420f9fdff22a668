// Every form of matching, with patterns from a variable, a flag and a list, and compiled in a helper.
//
//oracle:input log stdin
package main

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
)

var (
	entry = regexp.MustCompile(`^(\S+) \S+ \S+ \[([^\]]+)\] "(\w+) (\S+)[^"]*" (\d{3}) (\d+)`)
	pair  = regexp.MustCompile(`(?P<a>\d+)\.(\d)?`)
	rules = []*regexp.Regexp{regexp.MustCompile(`(?i)get /KA`), regexp.MustCompile(`" 40\d `), regexp.MustCompilePOSIX(`ka|kalo`)}
	word  = flag.String("word", `\pL+`, "")
)

func tidy(s string) string {
	return regexp.MustCompile(`[\s/]+`).ReplaceAllString(s, "_") // want "MustCompile is specialised" "ReplaceAllString is specialised"
}

func forms(re *regexp.Regexp, s string) string {
	b := []byte(s)
	return fmt.Sprint(re.Match(b), re.Find(b), re.FindIndex(b), re.FindStringIndex(s), re.FindSubmatch(b), re.FindSubmatchIndex(b),
		re.FindStringSubmatch(s), re.FindStringSubmatchIndex(s), re.FindAll(b, 2), re.FindAllIndex(b, -1), re.FindAllString(s, -1),
		re.FindAllStringIndex(s, 1), re.FindAllSubmatch(b, -1), re.FindAllStringSubmatch(s, 0), re.FindAllSubmatchIndex(b, -1),
		re.FindAllStringSubmatchIndex(s, 3), re.Split(s, -1), re.ReplaceAll(b, []byte("$2")), re.ReplaceAllLiteral(b, nil),
		re.ReplaceAllString(s, "<${a}>"), re.ReplaceAllLiteralString(s, "$1"), re.ReplaceAllStringFunc(s, strings.ToUpper))
}

func main() {
	flag.Parse()
	words := regexp.MustCompile(*word)
	counts := map[string]int{}
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want keyed+reduce
		line := in.Text()
		m := entry.FindStringSubmatch(line) // want "FindStringSubmatch is specialised for its pattern"
		if m == nil {
			continue
		}
		for _, w := range words.FindAllString(m[4], -1) {
			counts[w]++
		}
		for _, rule := range rules {
			if rule.MatchString(line) {
				counts[rule.FindString(line)]++
			}
		}
		large, err := regexp.MatchString(`^\d{4}`, m[6]) // want "regexp.MatchString is specialised"
		fmt.Println(large, err, tidy(m[2]), forms(pair, m[1]))
	}
	fmt.Println(counts)
}
