package ir

// Sets partitions values into groups. Each starts in a group of its own.
type Sets[T comparable] struct{ parent map[T]T }

// Find returns the value that stands for the group of x.
func (s *Sets[T]) Find(x T) T {
	p, ok := s.parent[x]
	if !ok {
		return x
	}
	s.parent[x] = s.Find(p)
	return s.parent[x]
}

// Join puts x and y in one group.
func (s *Sets[T]) Join(x, y T) {
	if x, y = s.Find(x), s.Find(y); x != y {
		if s.parent == nil {
			s.parent = map[T]T{}
		}
		s.parent[y] = x
	}
}
