module example.com/report

go 1.26

require example.com/units v0.0.0

replace example.com/units => ./units
