//go:build goexperiment.jsonv2

package imitate

// JSONv2 says that encoding/json is built on its v2, as it is by default from Go 1.27 on.
const JSONv2 = true
