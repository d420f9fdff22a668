// No statement reads these fields of a decoded row, yet each can be seen.
//
//oracle:input events stdin
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
)

type (
	aliased struct {
		Value *float64
		TS    int64
	}
	compared struct{ Action string }
	keyed    struct{ Action, Tag string }
	printed  struct{ User string }
	source   struct{ Tags []string }
	twin     struct{ Tags []string }
	checked  struct {
		User string
		TS   int8
	}
)

func main() {
	kinds := map[keyed]int{}
	for in, n := bufio.NewScanner(os.Stdin), 0; n < 200 && in.Scan(); n++ { // want ordered
		var value float64
		var c compared
		var k keyed
		var p printed
		var s source
		json.Unmarshal(in.Bytes(), &aliased{Value: &value}) // want `unused TS\n`
		json.Unmarshal(in.Bytes(), &c)
		json.Unmarshal(in.Bytes(), &k)
		json.Unmarshal(in.Bytes(), &p)
		json.Unmarshal(in.Bytes(), &s)
		kinds[k]++
		fmt.Println(value, c == compared{"buy"}, []any{&p}[0], twin(s).Tags, len(kinds))
		fmt.Println(json.Unmarshal(in.Bytes(), new(checked))) // want `unused TS, User\n`
	}
}
