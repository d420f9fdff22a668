// Visits groups rows that hold times, in named and in fixed zones, and missing values.
package main

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

type visit struct {
	User   int
	At     time.Time
	Left   *time.Time
	Page   *string
	Spent  *float64
	Unused string
}

var visits []visit

func summary(rows []visit) string {
	hours, letters, spent, latest := 0, 0, 0.0, time.Time{}
	for _, v := range rows {
		hours += v.At.Hour()
		if v.At.After(latest) {
			latest = v.At
		}
		if v.Left != nil {
			hours += 100 * v.Left.Hour()
		}
		if v.Page != nil {
			letters += len(*v.Page)
		}
		if v.Spent != nil {
			spent += *v.Spent
		}
	}
	return fmt.Sprint(len(rows), hours, letters, spent, latest.Format(time.RFC1123), latest.AddDate(0, 6, 0).Format(time.RFC1123))
}

func main() {
	byUser := map[int][]visit{}
	for _, v := range visits {
		byUser[v.User] = append(byUser[v.User], v)
	}
	users := slices.Sorted(maps.Keys(byUser))
	for _, user := range users {
		fmt.Println(user, summary(byUser[user]))
	}
}
