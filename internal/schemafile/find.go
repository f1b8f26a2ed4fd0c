package schemafile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/textfile"
	"github.com/magicbyte/magicbyte/registryclient"
)

// maxPackageDepth is how many directories above a .proto file its imports may start.
const maxPackageDepth = 8

// find returns the name of the reference that f misses, and its file.
func (j *job) find(f *File, missing string) (name, location string, err error) {
	if name = missing; j.language == registryclient.JSON {
		name = spelling(f, missing)
	}
	if location, ok := j.Named[name]; ok {
		return name, location, nil
	}
	dirs := j.directories(f)
	for _, dir := range dirs {
		switch found := j.search(dir, name, missing); len(found) {
		case 0:
		case 1:
			return name, found[0], nil
		default:
			return "", "", fmt.Errorf("it refers to %q, which %s all define; name one under a contract's references, or move the others", name, strings.Join(found, ", "))
		}
	}
	// Avro takes a bare name first in its user's namespace, and then in none.
	if bare := name[strings.LastIndex(name, ".")+1:]; j.language == registryclient.Avro && bare != name && j.Fallback[name] == "" {
		if _, location, err := j.find(f, bare); err == nil {
			return bare, location, nil
		}
	}
	if location, ok := j.Fallback[name]; ok {
		return name, location, nil
	}
	if j.language == registryclient.Protobuf && strings.Contains(name, "/") {
		for up := range maxPackageDepth {
			if found := j.existing(path.Join(path.Dir(j.root), strings.Repeat("../", up+1), name)); found != nil {
				return name, found[0], nil
			}
		}
	}
	return "", "", fmt.Errorf("%q is %w %q; correct the name, or say where it is with --include or a contract's references", name, errNowhere, strings.Join(dirs, ", "))
}

var errNowhere = errors.New("in no file of the directory")

func (j *job) directories(f *File) []string {
	dirs := []string{path.Dir(f.Path)}
	for _, dir := range append([]string{path.Dir(j.root)}, j.Include...) {
		if dir = path.Clean(filepath.ToSlash(dir)); !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// search returns the files of dir that may supply a reference: the one at its
// path or, since Avro names and URLs are no paths, those that declare it.
func (j *job) search(dir, name, resolved string) []string {
	if found := j.existing(path.Join(dir, name)); found != nil || j.language == registryclient.Protobuf {
		return found
	}
	found := j.declaring(dir, resolved)
	if found == nil && j.language == registryclient.Avro {
		return j.existing(path.Join(dir, name+".avsc"))
	}
	return found
}

func (j *job) declaring(dir, name string) []string {
	entries, _ := fs.ReadDir(j.FS, dir) // one that cannot be listed supplies nothing
	var found []string
	for _, entry := range entries {
		if location := path.Join(dir, entry.Name()); typeOf(location) == j.language && j.declaredName(location) == name {
			found = append(found, location)
		}
	}
	return found
}

// existing keeps to files of the schema's own language, since what is found may be sent to a registry.
func (j *job) existing(location string) []string {
	if info, err := fs.Stat(j.FS, location); err != nil || info.IsDir() || typeOf(location) != j.language {
		return nil
	}
	return []string{location}
}

// comments matches those that Avro allows, and the strings that may look like them.
var comments = regexp.MustCompile(`("(?:[^"\\]|\\.)*")|//.*|/\*(?s:.*?)\*/`)

// declaredName returns an Avro file's full name, or a JSON Schema's $id.
func (j *job) declaredName(location string) string {
	name, known := j.declared[location]
	if known {
		return name
	}
	var head struct {
		Name, Namespace string
		ID              string `json:"$id"`
	}
	text, _ := textfile.Read(j.FS, location) // a neighbour that is no schema declares nothing
	_ = json.Unmarshal([]byte(comments.ReplaceAllString(text, "$1")), &head)
	switch {
	case j.language == registryclient.JSON:
		name = strings.TrimSuffix(head.ID, "#")
	case head.Namespace == "" || strings.Contains(head.Name, "."):
		name = head.Name
	default:
		name = head.Namespace + "." + head.Name
	}
	j.declared[location] = name
	return name
}

var refPattern = regexp.MustCompile(`"\$ref"\s*:\s*("(?:[^"\\]|\\.)*")`)

// spelling returns a resolved $ref as f writes it, which is the name that a registry needs.
func spelling(f *File, resolved string) string {
	best, longest := resolved, 0
	for _, match := range refPattern.FindAllStringSubmatch(f.Source.Text, -1) {
		var ref string
		_ = json.Unmarshal([]byte(match[1]), &ref) // the parser has passed the text
		if ref, _, _ = strings.Cut(ref, "#"); ref == resolved {
			return ref
		}
		if tail := path.Clean("/" + ref); len(tail) > longest && strings.HasSuffix("/"+resolved, tail) {
			best, longest = ref, len(tail)
		}
	}
	return best
}
