// Package jsoncodec takes the calls of encoding/json that a script makes, and gives the same results faster.
//
// The first call for a type makes a plan: a tree that says where each value is stored, and holds the keys of each struct
// as machine words. Decoding and encoding then walk that tree, in one pass over the text and with no reflection on the
// common paths.
//
// A plan handles ordinary values only. Anything else is odd: an error of any kind, bytes that are not UTF-8, a type whose
// own methods may have effects, a tag that the versions of the library read differently. The whole call then goes to
// the library, with nothing changed yet, so every error and every odd result is the library's own.
package jsoncodec
