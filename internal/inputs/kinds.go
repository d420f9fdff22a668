package inputs

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

var start = time.Date(2016, 8, 1, 0, 0, 0, 0, time.UTC)

// skewed picks from [0, n), low numbers far more often than high ones.
func (g *generator) skewed(n int) int { return int(math.Pow(float64(n), g.Float64())) - 1 }

func word(id int) string {
	syllables := []string{"ka", "lo", "mi", "ne", "sto", "ber", "gün", "ra", "vi", "tal", "on", "shi", "é"}
	s := ""
	for id += len(syllables); id > 0; id /= len(syllables) {
		s += syllables[id%len(syllables)]
	}
	return s
}

const pemsDays = 8

func pemsStations(rows int) int { return min(max(rows/10000, 5), 3000) }

func (g *generator) pemsByDay(rows int, dir, ext string) {
	stations := pemsStations(rows)
	for day := range pemsDays {
		date := start.AddDate(0, 0, day)
		g.write(filepath.Join(dir, "d04_text_station_raw_"+date.Format("2006_01_02")+ext), func(w io.Writer) {
			for i := range rows / pemsDays {
				g.pemsRow(w, date, i/stations, i%stations)
			}
		})
	}
}

func (g *generator) pemsByStation(rows int, dir string) {
	stations := pemsStations(rows)
	for s := range stations {
		g.write(filepath.Join(dir, fmt.Sprint(400000+7*s, ".txt")), func(w io.Writer) {
			for tick := range rows / stations {
				g.pemsRow(w, start, tick, s)
			}
		})
	}
}

// pemsRow writes time, station, then flow, occupancy and speed for 8 lanes.
// Lanes that the station lacks, or that did not report, are empty.
func (g *generator) pemsRow(w io.Writer, date time.Time, tick, station int) {
	b := date.Add(time.Duration(tick)*30*time.Second).AppendFormat(make([]byte, 0, 160), "01/02/2006 15:04:05,")
	b = strconv.AppendInt(b, int64(400000+7*station), 10)
	for lane := range 8 {
		if lane > (station+1)%6 || g.IntN(50) == 0 {
			b = append(b, ",,,"...)
			continue
		}
		occupancy := min(g.ExpFloat64()*0.08, 1)
		flow := max(min(occupancy*120, 18*(1-occupancy))+g.NormFloat64()*1.5, 0)
		b = strconv.AppendInt(append(b, ','), int64(flow), 10)
		digits := strconv.FormatFloat(math.Round(occupancy*1e4)/1e4, 'f', -1, 64)
		if digits != "0" {
			digits = strings.TrimPrefix(digits, "0")
		}
		b = append(append(append(b, ','), digits...), ',')
		if station%3 != 0 {
			b = strconv.AppendInt(b, int64(70*(1-occupancy)), 10)
		}
	}
	w.Write(append(b, '\n'))
}

func (g *generator) weather(w io.Writer, rows int) {
	names := make([]string, 413)
	for i := range names {
		names[i] = "S" + word(i*i)
	}
	for range rows {
		i := g.IntN(len(names))
		fmt.Fprintf(w, "%s;%.1f\n", names[i], float64(i%40-8)+g.NormFloat64()*10)
	}
}

func (g *generator) sales(w io.Writer, rows int) {
	regions := []string{"North", "South", "East", "West", "Côte d'Azur", `"Washington, D.C."`}
	notes := []string{`"gift, wrapped"`, `"said ""thanks"""`, "\"two\n1,lines\"", "rush"}
	fmt.Fprintln(w, "order_id,date,customer,region,product,quantity,unit_price,discount,note")
	for i := range rows {
		note := ""
		if g.IntN(20) == 0 {
			note = notes[g.IntN(len(notes))]
		}
		product := g.skewed(2000)
		fmt.Fprintf(w, "%d,%s,C%07d,%s,%s,%d,%.2f,%.2f,%s\n", i+1,
			start.AddDate(0, 0, i*730/rows).Format(time.DateOnly), g.IntN(rows/10+1),
			regions[g.IntN(len(regions))], word(product), 1+g.skewed(30),
			float64(product%97)*3.1+0.99, float64(g.IntN(4))*0.05, note)
	}
}

func (g *generator) accessLog(w io.Writer, rows int) {
	statuses := []int{200, 200, 200, 200, 200, 200, 304, 301, 404, 500}
	for i := range rows {
		if g.IntN(5000) == 0 {
			fmt.Fprintln(w, "-- log rotated --")
			continue
		}
		fmt.Fprintf(w, "192.0.2.%d - - [%s] \"GET /%s/%s HTTP/1.1\" %d %d \"-\" \"client/%d.0\"\n", g.skewed(255),
			start.Add(time.Duration(i)*200*time.Millisecond).Format("02/Jan/2006:15:04:05 -0700"),
			word(g.skewed(20)), word(g.skewed(500)), statuses[g.IntN(len(statuses))], g.skewed(900000), g.skewed(9))
	}
}

func (g *generator) text(w io.Writer, rows int) {
	for range rows {
		words := make([]string, g.IntN(14))
		for i := range words {
			words[i] = word(g.skewed(60000))
			if g.IntN(10) == 0 {
				words[i] = strings.ToUpper(words[i]) + ","
			}
		}
		fmt.Fprintln(w, strings.Join(words, " "))
	}
}

func (g *generator) points(w io.Writer, rows int) {
	for range rows {
		cluster := float64(g.IntN(24))
		cells := make([]string, 16)
		for d := range cells {
			cells[d] = strconv.FormatFloat(3*math.Sin(cluster*float64(d+1))+g.NormFloat64(), 'f', 5, 64)
		}
		fmt.Fprintln(w, strings.Join(cells, ","))
	}
}

func (g *generator) events(w io.Writer, rows int) {
	actions := []string{"view", "view", "view", "click", "click", "buy"}
	for i := range rows {
		fmt.Fprintf(w, `{"ts":%d,"user":"u%d","action":%q,"value":%.3f,"tags":[%q]}`+"\n",
			start.Unix()+int64(i), g.skewed(rows/20+2), actions[g.IntN(len(actions))], g.ExpFloat64()*20, word(g.skewed(50)))
	}
}

// groups has the columns and key counts of db-benchmark's group-by table.
func (g *generator) groups(w io.Writer, rows int) {
	few, many := func() int { return 1 + g.IntN(100) }, func() int { return 1 + g.IntN(rows/100+1) }
	fmt.Fprintln(w, "id1,id2,id3,id4,id5,id6,v1,v2,v3")
	for range rows {
		fmt.Fprintf(w, "id%03d,id%03d,id%010d,%d,%d,%d,%d,%d,%.6f\n",
			few(), few(), many(), few(), few(), many(), 1+g.IntN(5), 1+g.IntN(15), 100*g.Float64())
	}
}

// ledger writes two tables to join. A tenth of the payments have no account.
func (g *generator) ledger(rows int, dir string) {
	accounts := rows/2 + 1
	g.write(filepath.Join(dir, "accounts.csv"), func(w io.Writer) {
		fmt.Fprintln(w, "account,owner,branch,limit")
		for _, id := range g.Perm(accounts) {
			fmt.Fprintf(w, "%d,%s,%s,%d\n", id, word(id), word(g.skewed(300)), 100*g.skewed(500))
		}
	})
	g.write(filepath.Join(dir, "payments.csv"), func(w io.Writer) {
		fmt.Fprintln(w, "payment,account,date,amount")
		for i := range rows {
			fmt.Fprintf(w, "%d,%d,%s,%.2f\n", i+1, g.IntN(accounts+accounts/9),
				start.AddDate(0, 0, i*730/rows).Format(time.DateOnly), g.ExpFloat64()*80)
		}
	})
}
