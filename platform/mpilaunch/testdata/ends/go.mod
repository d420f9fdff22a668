module ends

go 1.22
