// Package start takes the MAKEPARALLEL_ variables and applies them to the
// process. Generated code imports it, for that effect alone, in each package that
// uses the runtime.
//
// A bad setting is thus reported before the script has done anything, and the
// statistics file exists even if no stage ever runs. No other package of the
// runtime acts as it is initialised, so the makeparallel command can link them.
package start

import "github.com/makeparallel/makeparallel/runtime/stage"

func init() { stage.Configure(stage.Platform{}) }
