package input

// OnExpect is set, while packages are initialised, by the package that can use
// the hint. A script that links none pays nothing.
var OnExpect func(paths []string)

// Expect passes on a hint that the script will open these files in this order.
func Expect(paths []string) {
	if OnExpect != nil {
		OnExpect(paths)
	}
}
