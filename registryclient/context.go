package registryclient

import (
	"path"
	"strings"
)

// A schemaContext is a namespace of subjects and ids, such as ".prod".
type schemaContext string

const defaultContext schemaContext = "."

func contextOfPath(urlPath string) schemaContext {
	dir, name := path.Split(strings.TrimRight(urlPath, "/"))
	if !strings.HasSuffix(dir, "/contexts/") {
		return defaultContext
	}
	return schemaContext("." + strings.TrimPrefix(strings.Trim(name, ":"), "."))
}

// split reads a subject of the form ":.context:name", or a bare name, which is in home.
func (home schemaContext) split(subject string) (schemaContext, string) {
	if !strings.HasPrefix(subject, ":.") {
		return home, subject
	}
	context, name, _ := strings.Cut(subject[1:], ":")
	return schemaContext(context), name
}

func (home schemaContext) of(subject string) schemaContext {
	context, _ := home.split(subject)
	return context
}

// shorten spells a subject of home as its bare name, and leaves others as they are.
func (home schemaContext) shorten(subject string) string {
	if context, name := home.split(subject); context == home {
		return name
	}
	return subject
}

// qualify spells a subject as seen from outside home.
func (home schemaContext) qualify(subject string) string {
	context, name := home.split(subject)
	return ":" + string(context) + ":" + name
}
