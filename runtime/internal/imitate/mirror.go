package imitate

import (
	"reflect"
	"unsafe"
)

// Mirror returns a function that sees a library's struct T as the struct M, which repeats the first fields of T, private
// ones included. That lets the script keep the library's own value, with its type and its identity, while a stage moves it.
//
// The function gives nil if imitation is not allowed, or if any field differs in its name, its type or its place.
func Mirror[M, T any]() func(*T) *M {
	mirror, original := reflect.TypeFor[M](), reflect.TypeFor[T]()
	same := Allowed && mirror.NumField() <= original.NumField() && mirror.Size() <= original.Size()
	for i := 0; same && i < mirror.NumField(); i++ {
		m, o := mirror.Field(i), original.Field(i)
		same = m.Name == o.Name && m.Type == o.Type && m.Offset == o.Offset
	}
	return func(value *T) *M {
		if !same {
			return nil
		}
		return (*M)(unsafe.Pointer(value))
	}
}

// Field returns a function that finds one field, private or not, in a library's struct T. It is for a struct that no
// mirror can repeat, because the types of its fields are private too. The names lead through nested structs.
//
// The function gives nil if imitation is not allowed, or if there is no such field of type F.
func Field[F, T any](names ...string) func(*T) *F {
	t, offset, found := reflect.TypeFor[T](), uintptr(0), Allowed
	for _, name := range names {
		var f reflect.StructField
		if found = found && t.Kind() == reflect.Struct; found {
			f, found = t.FieldByName(name)
			t, offset, found = f.Type, offset+f.Offset, found && len(f.Index) == 1
		}
	}
	found = found && t == reflect.TypeFor[F]()
	return func(value *T) *F {
		if !found {
			return nil
		}
		return (*F)(unsafe.Add(unsafe.Pointer(value), offset))
	}
}
