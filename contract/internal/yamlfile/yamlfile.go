// Package yamlfile reads a YAML file strictly, and reports every mistake in it with its line.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/magicbyte/magicbyte/internal/words"
)

const (
	maxSize     = 1 << 20
	maxMistakes = 20
	maxValues   = 100_000 // aliases can make a small file hold many
)

// A Value is one place in a file. Its methods note a mistake and return a zero.
type Value struct {
	file *file
	node *yaml.Node
	key  string // the nearest above it
}

type file struct {
	name     string
	mistakes []error
	values   int
}

// Read gives the file's one document to read, and returns the mistakes that were noted.
func Read(name, text string, read func(Value)) error {
	if len(text) > maxSize {
		return fmt.Errorf("%s: the file is over 1 MiB", name)
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return fmt.Errorf("%s: the file is empty", name)
		case errors.Is(err, io.EOF):
			f := &file{name: name}
			read(Value{f, root, "the file"})
			return errors.Join(f.mistakes...)
		case err != nil:
			return fmt.Errorf("%s: %w%s", name, err, likelyCause(text))
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case root != nil:
			return fmt.Errorf("%s: line %d: a second document begins; give it a file of its own", name, doc.Line)
		default:
			root = doc.Content[0]
		}
	}
}

// likelyCause names what is hard to see in a file that is not YAML, as the parser does not.
func likelyCause(text string) string {
	for i, line := range strings.Split(text, "\n") {
		var cause string
		switch {
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			cause = "is indented with a tab; use spaces"
		case strings.Contains(line, ":\u00a0") || strings.HasPrefix(strings.TrimLeft(line, " -"), "\u00a0"):
			cause = "has a no-break space; use a plain one"
		case strings.HasPrefix(line, "```"):
			cause = "is a Markdown fence; remove it"
		default:
			continue
		}
		return fmt.Sprintf(" (line %d %s)", i+1, cause)
	}
	return ""
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// Failf notes a mistake on v's line.
func (v Value) Failf(text string, args ...any) {
	if len(v.file.mistakes) < maxMistakes {
		v.file.mistakes = append(v.file.mistakes, fmt.Errorf("%s: line %d: %s", v.file.name, v.node.Line, fmt.Sprintf(text, args...)))
	}
}

func (v Value) child(n *yaml.Node, key string) Value {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return Value{v.file, n, key}
}

// content returns what a list or mapping holds. A key with nothing after it holds nothing.
func (v Value) content(kind yaml.Kind, shape string) []*yaml.Node {
	switch v.file.values += len(v.node.Content); {
	case v.file.values > maxValues:
		v.Failf("the file holds more than %d values", maxValues)
	case v.node.Kind == kind:
		return v.node.Content
	case !isNull(v.node):
		v.Failf("%s must be %s", v.key, shape)
	}
	return nil
}

// Text returns a single value, which may not be empty.
func (v Value) Text() string {
	text := strings.TrimSpace(v.node.Value)
	if v.node.Kind != yaml.ScalarNode || isNull(v.node) || text == "" {
		v.Failf("%s needs a single value", v.key)
		return ""
	}
	return text
}

// Note is [Value.Text] for a value that may be left empty.
func (v Value) Note() string {
	if isNull(v.node) || v.node.Kind == yaml.ScalarNode && v.node.Value == "" {
		return ""
	}
	return v.Text()
}

// Number returns a whole number from 1 up.
func (v Value) Number() int {
	n, err := strconv.Atoi(v.node.Value)
	if err != nil || n < 1 {
		v.Failf("%s must be a whole number from 1 up", v.key)
		return 0
	}
	return n
}

// Bool returns true or false, also where written as yes or no.
func (v Value) Bool() bool {
	b, ok := map[string]bool{"true": true, "yes": true, "false": false, "no": false}[strings.ToLower(v.node.Value)]
	if !ok {
		v.Failf("%s must be true or false", v.key)
	}
	return b
}

// OneOf returns the choice that v names, in any case and with any separators.
func OneOf[T ~string](v Value, choices ...T) T {
	text := v.Text()
	names := make([]string, len(choices))
	for i, choice := range choices {
		if names[i] = string(choice); words.Fold(names[i]) == words.Fold(text) {
			return choice
		}
	}
	if text != "" {
		v.Failf("%s cannot be %.60q; %s", v.key, text, suggest(text, names))
	}
	return ""
}

func suggest(name string, known []string) string {
	if nearest := words.Nearest(name, known); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of " + strings.Join(known, ", ")
}

// Items returns a list's items.
func (v Value) Items() []Value {
	var items []Value
	for _, n := range v.content(yaml.SequenceNode, "a list, as in [a, b]") {
		items = append(items, v.child(n, v.key))
	}
	return items
}

// OneOrMore is [Value.Items], but also takes a single value.
func (v Value) OneOrMore() []Value {
	if v.node.Kind == yaml.ScalarNode {
		return []Value{v}
	}
	return v.Items()
}

// Entries yields a mapping's keys and values. shape is an example of it.
func (v Value) Entries(shape string) iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		lines := map[string]int{}
		for pair := range slices.Chunk(v.content(yaml.MappingNode, "a mapping, as in "+shape), 2) {
			key := v.child(pair[0], "a key of "+v.key)
			name := key.Text()
			if line := lines[name]; line != 0 {
				key.Failf("%.60q is already on line %d; keep one", name, line)
			} else if lines[name] = key.node.Line; name != "" && !yield(key, v.child(pair[1], name)) {
				return
			}
		}
	}
}

// Keys says what to do with each key that a mapping may have.
type Keys map[string]func(Value)

// Fields reads a mapping of known keys, in any case and with any separators.
func (v Value) Fields(shape string, keys Keys, required ...string) {
	known, seen, before := slices.Sorted(maps.Keys(keys)), map[string]bool{}, len(v.file.mistakes)
	for key, value := range v.Entries(shape) {
		name := key.Text()
		switch i := slices.IndexFunc(known, func(k string) bool { return words.Fold(k) == words.Fold(name) }); {
		case i < 0:
			key.Failf("unknown key %.60q; %s", name, suggest(name, known))
		case seen[known[i]]:
			key.Failf("%s is given twice; keep one", known[i])
		default:
			seen[known[i]] = true
			keys[known[i]](value)
		}
	}
	for _, name := range required {
		if !seen[name] && len(v.file.mistakes) == before { // else it may be the key that was misspelt
			v.Failf("%s lacks the key %q, as in %s", v.key, name, shape)
		}
	}
}
