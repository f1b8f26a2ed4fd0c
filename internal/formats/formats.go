// Package formats links every schema language, for tools that import it for
// that effect and then call format.Parse.
package formats
