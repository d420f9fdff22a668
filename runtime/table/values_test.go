package table_test

import (
	"testing"

	"github.com/makeparallel/makeparallel/runtime/table/delimited"
)

func TestValues(t *testing.T) {
	type keys struct{ decimal, thousands, layout, zone string }
	none, european := keys{}, keys{decimal: ",", thousands: "."}
	for _, c := range []struct {
		kind, text string
		keys       keys
		want       string // for an error, a part of it
	}{
		{"int", "+7", none, "7"},
		{"int", "−7", none, "-7"},
		{"int", "9007199254740993.0", none, "9007199254740993"},
		{"int", "1e+05", none, "100000"},
		{"int", "-0.00", none, "0"},
		{"int", "1.5", none, "error: make the field a float64"},
		{"int", "1.000", none, `error: thousands: "."`},
		{"int", "1.234", none, `error: thousands: "."`},
		{"int", "1.000", keys{decimal: "."}, "1"},
		{"int", "1.000", european, "1000"},
		{"int", "1,000", none, `error: thousands: ","`},
		{"int", "12,34,567", keys{thousands: ","}, "1234567"},
		{"int", "1,5", keys{thousands: ","}, "error: groups of three"},
		{"int", "1\u202f000", keys{thousands: " "}, "1000"},
		{"int", "1 000", none, "error: thousands"},
		{"int", "1.23457E+11", none, "error: lost its last digits"},
		{"int", "9223372036854775808", none, "error: out of range"},
		{"int", "１２", none, "error: not ASCII"},
		{"int", "", none, "error: the value is missing; make V a float64 or *int"},
		{"int", "n/a", none, `error: "n/a" is not an int; list it under missing, and make V a float64 or *int`},
		{"int8", "128", none, "error: out of range"},
		{"*int", "NA", none, "nil"},
		{"*int", "-999", none, "nil"},
		{"*int", "-99", none, "-99"},
		{"uint", "18446744073709551615", none, "18446744073709551615"},
		{"uint", "-1", none, "error: out of range"},
		{"float", ".025", none, "0.025"},
		{"float", "", none, "NaN"},
		{"float", `" NA"`, none, "NaN"},
		{"float", "-inf", none, "-Inf"},
		{"float", "1e999", none, "error: out of range"},
		{"float", "12,5", none, `error: decimal: ","`},
		{"float", "1.234,5", none, "error: thousands and decimal"},
		{"float", "1.234,5", european, "1234.5"},
		{"float", "12.5", european, "error: groups of three"},
		{"float", "12.5", keys{decimal: ","}, `error: thousands: "."`},
		{"float", "1,234.5", keys{thousands: ","}, "1234.5"},
		{"float", "1_0", none, "error: if it is a code"},
		{"float", "2024_000000001", none, "error: if it is a code"},
		{"complex", "1_0+2i", none, "error: not a complex128"},
		{"float", "1_000.5", keys{thousands: "_"}, "1000.5"},
		{"float", "(17.5)", none, "error: accountants"},
		{"float", "17.5-", none, "error: accountants"},
		{"float", "€12", none, "error: a unit"},
		{"float32", "0.1", none, "0.10000000149011612"},
		{"*float", "NaN", none, "NaN"},
		{"*float", "", none, "nil"},
		{"complex", "(1+2j)", none, "(1+2i)"},
		{"bool", "TRUE", none, "true"},
		{"bool", "n", none, "false"},
		{"bool", "2", none, "error: not a bool"},
		{"string", "NA", none, ""},
		{"*string", `""`, none, "nil"},
		{"time", "2024-03-04", none, "2024-03-04 00:00:00 +0000 UTC"},
		{"time", "2024-03-04 05:06:07.5+0530", none, "2024-03-03 23:36:07.5 +0000 UTC"},
		{"time", "2024/03/04 05:06 UTC", keys{zone: "Asia/Tokyo"}, "2024-03-04 14:06:00 +0900 JST"},
		{"time", "2024-03-04T05:06", keys{zone: "Asia/Tokyo"}, "2024-03-04 05:06:00 +0900 JST"},
		{"time", "03/04/2024", none, "error: for month first"},
		{"time", "1700000000", none, "error: unix or unix_ms"},
		{"time", "3/4/2024", keys{layout: "02/01/2006"}, "2024-04-03 00:00:00 +0000 UTC"},
		{"time", "2024-04-03", keys{layout: "02/01/2006"}, "2024-04-03 00:00:00 +0000 UTC"},
		{"time", "2024-04-13", keys{layout: "2006-02-01"}, "error: layout"},
		{"time", "2024-01-02 PST", keys{layout: "2006-01-02 MST"}, "error: add zone"},
		{"time", "2024-01-02 PST", keys{layout: "2006-01-02 MST", zone: "America/Los_Angeles"}, "2024-01-02 00:00:00 -0800 PST"},
		{"time", "2024-03-10 02:30", keys{zone: "America/New_York"}, "error: a change of the clocks skipped it"},
		{"time", "31.03.2024 02:00", keys{layout: "02.01.2006 15:04", zone: "Europe/Oslo"}, "error: skipped it"},
		{"time", "2024-03-10 03:00", keys{zone: "America/New_York"}, "2024-03-10 03:00:00 -0400 EDT"},
		{"time", "2024-03-10 02:30-05:00", keys{zone: "America/New_York"}, "2024-03-10 03:30:00 -0400 EDT"},
		{"time", "2024-03-10 02:30 EST", keys{layout: "2006-01-02 15:04 MST", zone: "America/New_York"}, "2024-03-10 03:30:00 -0400 EDT"},
		{"time", "2018-11-04", keys{zone: "America/Sao_Paulo"}, "2018-11-04 01:00:00 -0200 -02"},
		{"time", "31/03/2024", keys{layout: "02/01/2006", zone: "Asia/Beirut"}, "2024-03-31 01:00:00 +0300 EEST"},
		{"time", "2011-12-30", keys{zone: "Pacific/Apia"}, "error: skipped it"},
		{"time", "2024-06-01 12:00 GMT+2", keys{layout: "2006-01-02 15:04 MST"}, "2024-06-01 10:00:00 +0000 UTC"},
		{"time", "2024-06-01 12:00 UTC-05:30", keys{layout: "2006-01-02 15:04 MST"}, "2024-06-01 17:30:00 +0000 UTC"},
		{"time", "2024-06-01 12:00 +03", keys{layout: "2006-01-02 15:04 MST"}, "2024-06-01 09:00:00 +0000 UTC"},
		{"time", "Jun 1 12:00 GMT+0200 2024", keys{layout: "Jan 2 15:04 MST 2006"}, "2024-06-01 10:00:00 +0000 UTC"},
		{"time", "1.6.2024 12:00 UTC+0200", keys{layout: "02.01.2006 15:04 MST-0700"}, "2024-06-01 10:00:00 +0000 UTC"},
		{"time", "1.6.2024 12:00 GMT+02:00", keys{layout: "02.01.2006 15:04 MST-07:00"}, "2024-06-01 10:00:00 +0000 UTC"},
		{"time", "2024-06-01 12:00 GMT+2", none, "2024-06-01 10:00:00 +0000 UTC"},
		{"time", "2024-06-01 12:00 GMT", keys{layout: "2006-01-02 15:04 MST", zone: "Europe/London"}, "2024-06-01 13:00:00 +0100 BST"},
		{"time", "20240601T1200Z", keys{layout: "20060102T1504Z", zone: "Asia/Tokyo"}, "2024-06-01 21:00:00 +0900 JST"},
		{"time", "-1.5", keys{layout: "unix"}, "1969-12-31 23:59:58.5 +0000 UTC"},
		{"time", "1700000000123", keys{layout: "unix_ms"}, "2023-11-14 22:13:20.123 +0000 UTC"},
		{"time", "1700000000123", keys{layout: "unix"}, "error: check the unit"},
	} {
		t.Run(c.kind+" "+c.text, func(t *testing.T) {
			f := fields("v:" + c.kind)
			f[0].Layout, f[0].Zone, f[0].Missing = c.keys.layout, c.keys.zone, []string{"-999"}
			s := source(t, &delimited.Format{}, f, "k;v\nk;"+c.text+"\n")
			s.Missing, s.Decimal, s.Thousands = []string{"NA"}, c.keys.decimal, c.keys.thousands
			if len(c.want) > 7 && c.want[:7] == "error: " {
				c.want = "error: a:2: column v: ..." + c.want[7:]
			}
			expect(t, read(t, s, 0), c.want)
		})
	}
}
