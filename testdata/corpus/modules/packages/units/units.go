// Package units stands for a published module, which is analysed but never rewritten.
package units

// Fahrenheit converts from degrees Celsius.
func Fahrenheit(celsius float64) float64 { return float64(celsius*1.8) + 32 }
