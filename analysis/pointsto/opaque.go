package pointsto

import (
	"cmp"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// An opaque call may do anything to the outside world, to what its arguments reach, and to what its package was ever
// given. It may call any function among those, at once or later on another goroutine. It cannot touch what it was never
// given, and three things keep that from being everything:
//
//   - Each call has memory of its own, a holder, which stands for all that the call may have made. Its results point
//     there. Each object that such calls are given has one too, to which any reference in that object may point.
//     What a holder was given is not followed by loads through it.
//   - Two holders are in one group if their packages can share a variable, or if one was given the other. An access to
//     a holder overlaps all that its group was given, and nothing else.
//   - A holder is not seen before its call can have been made: see Horizon.

// A holder is the memory of one opaque call, or what such calls may have left in one object or in one package's state.
type holder struct {
	analysis *Analysis
	site     Site // zero for an object or a package, and for the one holder that all calls share
	// Code stands for the memory. Data is the same memory as seen through a type that cannot lead to a function or
	// a method. Each holds itself, and whatever the script stores through it.
	code, data *Object
	given      Ref  // all that the call was given, and all that this leads to
	callbacks  Site // calls the functions that it was given

	packages []string  // the libraries whose code may run, of which each may keep what it is given
	direct   bool      // it is called whatever the other holders do
	origins  []*holder // otherwise, those whose values it calls, or that link to it
	real     bool      // it is direct, or one of its origins is real and can come before it
	links    []*holder // those of its packages, and of the objects that it was given
	why      string
}

type opaqueState struct {
	outside   *Frame // where opaque code calls back
	holders   []*holder
	bySite    map[Site]*holder
	byPackage map[string]*holder
	byObject  map[objectOrigin]*holder
	realms    map[string][]string // see realm
	exposure  *exposure           // nil until it is needed, which is after solving
}

func newOpaqueState(a *Analysis) opaqueState {
	return opaqueState{
		outside: &Frame{Func: &ir.Func{Name: "library"}, Again: true, Analysis: a, calls: map[*ir.Stmt]*targets{}},
		bySite:  map[Site]*holder{}, byPackage: map[string]*holder{}, byObject: map[objectOrigin]*holder{}, realms: map[string][]string{},
	}
}

// An OpaqueError says why a function that is analysed alone cannot be described.
type OpaqueError struct {
	Site Site
	Why  string
}

func (e *OpaqueError) Error() string { return e.Why }

// callOpaque models a call of code in the given package, "" if that is not known, about which nothing else is known.
func (a *Analysis) callOpaque(c call, path, why string) {
	if a.params != nil {
		panic(abort{&OpaqueError{c.site, why}})
	}
	h := a.give(c)
	h.direct, h.why = true, cmp.Or(h.why, why)
	if slices.Contains(h.packages, path) {
		return
	}
	h.packages = append(h.packages, path)
	for _, reached := range a.realm(path) {
		h.link(a.packageHolder(library.StateOf(reached)))
	}
}

func (h *holder) link(to *holder) {
	if h != to {
		to.origins, h.links = append(to.origins, h), append(h.links, to)
	}
}

// callHeld models a call of a function or method that opaque code has made.
func (a *Analysis) callHeld(o *Object, c call) {
	if o != o.holder.code {
		return
	}
	h := a.give(c)
	if h != o.holder && !slices.Contains(h.origins, o.holder) {
		h.origins = append(h.origins, o.holder)
		a.point(h.given, o.Whole())
	}
}

// give hands a call's arguments to its holder, and takes its results from there.
func (a *Analysis) give(c call) *holder {
	h := a.siteHolder(c.site)
	if t := c.site.targets(); !slices.Contains(t.opaque, h) {
		t.opaque = append(t.opaque, h)
	}
	for _, arg := range c.args {
		a.gather(h.given, arg)
	}
	for _, r := range c.results {
		a.fillFrom(r, h)
	}
	return h
}

func (a *Analysis) siteHolder(site Site) *holder {
	if a.OneHolder {
		site = Site{}
	}
	if a.bySite[site] == nil {
		a.bySite[site] = a.newHolder(site)
		a.bySite[site].direct = a.OneHolder
	}
	return a.bySite[site]
}

// objectHolder returns what opaque code may have left in o. All that one statement allocates shares that.
func (a *Analysis) objectHolder(o *Object) *holder {
	if a.OneHolder {
		return a.siteHolder(Site{})
	}
	origin := objectOrigin{site: o.Site}
	if o.Site.Frame == nil {
		origin.static = o
	}
	if a.byObject[origin] == nil {
		a.byObject[origin] = a.newHolder(Site{})
	}
	return a.byObject[origin]
}

type objectOrigin struct {
	site   Site
	static *Object
}

func (a *Analysis) packageHolder(path string) *holder {
	if a.byPackage[path] == nil {
		h := a.objectHolder(a.stateOf(path))
		h.packages, a.byPackage[path] = append(h.packages, path), h
		a.point(h.given, a.stateOf(path).Whole())
	}
	return a.byPackage[path]
}

// realm returns the packages in whose variables a call into the given one may keep things: itself, and all that it
// imports but the stateless. The standard library's private packages are left out, since each is reached from there
// only on behalf of a public one.
func (a *Analysis) realm(path string) []string {
	if a.realms[path] == nil {
		realm := []string{path}
		for i := 0; i < len(realm); i++ {
			from := a.Program.Script.Library(realm[i])
			if from == nil || from.Standard && library.Stateless(from.Path) {
				continue
			}
			for _, imported := range from.Imports {
				to := a.Program.Script.Library(imported)
				private := to != nil && to.Standard && (strings.Contains("/"+imported+"/", "/internal/") || strings.HasPrefix(imported, "vendor/"))
				if !private && !library.Stateless(imported) && !slices.Contains(realm, imported) {
					realm = append(realm, imported)
				}
			}
		}
		a.realms[path] = realm
	}
	return a.realms[path]
}

// newHolder returns a holder that follows, changes and calls all that it is given.
func (a *Analysis) newHolder(site Site) *holder {
	h := &holder{analysis: a, site: site, callbacks: Site{a.outside, &ir.Stmt{Op: ir.Call}}}
	h.code = &Object{Kind: Wild, Site: site, External: true, holder: h}
	h.data = &Object{Kind: Wild, Site: site, External: true, holder: h}
	a.holders = append(a.holders, h)

	given, made := at((&Object{Kind: Wild}).Whole(), nil), temporary(nil)
	h.given = given
	a.point(made, h.code.Whole())
	a.feed(given, made, nil) // That includes what its callbacks return.
	for _, o := range []*Object{h.code, h.data} {
		a.fill(at(o.Whole(), nil), o)
		a.feed(given, at(o.Whole(), nil), nil)
	}
	a.each(given, func(l *Loc) {
		switch o := l.Object; {
		case o.holder != nil:
		case o.Kind == Function:
			a.callBack(h.callbacks, o, made)
		case o.Kind == Box:
			a.gather(given, at(l, l.Type))
			a.callMethods(h.callbacks, o, methodSearch{deep: true, scriptOnly: true, receivers: given, pool: made})
		default:
			if a.gather(given, at(l, l.Type)); !o.sealed && !o.IsError() && (len(a.leaves(l.Type)) > 0 || o.Kind == Table) {
				left := a.objectHolder(o)
				h.link(left)
				a.fillFrom(at(l, l.Type), left)
			}
		}
	})
	return h
}

// fillFrom makes every reference in the value r point to the holder.
func (a *Analysis) fillFrom(r Ref, h *holder) {
	for _, l := range a.leaves(r.typ) {
		if mayLeadToCode(l.typ) {
			a.point(r.sub(l.path, l.typ), h.code.Whole())
		} else {
			a.point(r.sub(l.path, l.typ), h.data.Whole())
		}
	}
}
