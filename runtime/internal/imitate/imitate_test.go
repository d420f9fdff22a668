package imitate

import (
	"fmt"
	"go/build"
	"slices"
	"testing"
)

func TestOnlyTestedVersionsAreImitated(t *testing.T) {
	context := build.Default
	context.ReleaseTags, context.BuildTags = nil, nil
	for minor := 1; minor <= 30; minor++ {
		context.ReleaseTags = append(context.ReleaseTags, fmt.Sprint("go1.", minor))
		pkg, err := context.ImportDir(".", 0)
		if err != nil {
			t.Fatal(err)
		}
		tested, untested := slices.Contains(pkg.GoFiles, "tested.go"), slices.Contains(pkg.GoFiles, "untested.go")
		if minor >= 26 && (tested == untested || tested != (minor <= 27)) {
			t.Errorf("Go 1.%d builds %v", minor, pkg.GoFiles)
		}
	}
}

func TestMirrorChecksEachField(t *testing.T) {
	type original struct{ first, second, third int }
	value := &original{1, 2, 3}
	if m := Mirror[struct{ first, second int }, original]()(value); (m != nil) != Allowed || m != nil && m.first+m.second != value.third {
		t.Errorf("the first two fields are %v", m)
	}
	if Mirror[struct{ second, first int }, original]()(value) != nil || Mirror[struct{ first uint }, original]()(value) != nil {
		t.Error("a struct with other fields is taken for a mirror")
	}
}

func TestFieldChecksNameAndType(t *testing.T) {
	type original struct {
		first int
		inner struct{ second, third int }
	}
	value := &original{first: 1}
	if got := Field[int, original]("inner", "third")(value); (got == &value.inner.third) != Allowed || got == &value.inner.second {
		t.Errorf("the field is at %p in the value at %p", got, value)
	}
	if Field[uint, original]("first")(value) != nil || Field[int, original]("first", "third")(value) != nil || Field[int, original]("other", "third")(value) != nil {
		t.Error("a field of another name or type is found")
	}
}
