// Package imitate takes the version of Go that builds the program, and says
// whether code that imitates the standard library may stand in for it.
//
// An imitation is exact only for the versions that it was tested against: a
// later library may accept other input, or word an error differently. So each
// one begins by testing [Allowed], and otherwise calls the library:
//
//	func Atoi(s string) (int, error) {
//		if !imitate.Allowed {
//			return strconv.Atoi(s)
//		}
//		...
//
// That is a constant, so the test costs nothing. The build tag untestedgo makes
// any version count as a later one.
//
// To support a new version, run the runtime's tests on it, with and without each
// experiment that has a constant here. Then raise the bound in tested.go and
// untested.go, and add the version to .ci/run.
package imitate
