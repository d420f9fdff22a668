// Package peak measures the most memory that a child process used.
package peak
